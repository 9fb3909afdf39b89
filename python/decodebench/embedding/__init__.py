"""A host of the plugin ABI inside the user's process, for programs that use a variant without racing it."""
