// Keeps passwords and tokens out of the store, and so out of every report. A value that is not
// known to be harmless is replaced by a mark such as "hidden:1a2b3c4d", which holds a short hash of
// it. Equal values get equal marks, so runs can still be compared.
#pragma once

#include <optional>
#include <string>

#include "core/base/value.hpp"

namespace decodebench::campaign {

/// Hides the value of every environment variable, except numbers, switches such as "on", absolute
/// paths, and the plain settings of maths libraries.
Texts hide_variables(Texts env);

/// Returns whether the variable configures a maths library, a GPU's runtime or the allocator.
bool is_library_setting(const std::string& name);

/// Hides, in what a program printed, the credentials in URLs and headers and the values of the
/// variables that are not known to be harmless. `own_env` overrides this process's variables.
std::string hide_in_output(std::string text, const Texts& own_env);

/// Hides the credentials in a command or a value that a user wrote, and every long word that
/// reads as random letters and digits, unless it names a file.
std::string hide_in_command(std::string text);

/// Hides a parameter's or an option's value as hide_in_command does, or all of the value if the
/// name suggests a secret.
std::string hide_in_value(const std::string& name, const std::string& value);

/// Returns a campaign's text with its values hidden as above, and without its comments. If that
/// changes anything, a last line holds a hash of the whole text, so that edits still show.
std::string hide_in_campaign(const std::string& text);

/// Returns the value in a campaign's text that `mark` stands for.
std::optional<std::string> find_hidden(const std::string& campaign, const std::string& mark);

/// Returns a word for a shell that expands to the variable's value. For a hidden value, that word
/// reads it from the campaign's file. `placeholders` are filled in, as in a command.
std::string shell_word_for(const std::string& name, const std::string& value,
                           const std::string& campaign_path, const Values& placeholders = {});

}  // namespace decodebench::campaign
