"""A host of the plugin ABI inside this process, for programs that use a variant and do not race it."""
