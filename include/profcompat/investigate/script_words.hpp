// Commands as a reproducer spells them: quoted, masked, and fit for another machine.
#pragma once

#include <profcompat/investigate/mask.hpp>

namespace profcompat::detail {

class ScriptWords {
public:
    /// `withheld` names the variables that the script's user must set.
    ScriptWords(const Setup& setup, const Mask& mask, const Words& withheld)
        : setup_(setup), mask_(mask), withheld_(withheld) {}

    /// One word of shell, in which a mark such as <$WORK> is that variable.
    std::string word(const std::string& text) const;
    /// A command with its variables. The paths of the tool and the helpers become variables too.
    std::string line(const Dictionary& variables, const Words& command) const;

private:
    bool is_users_word(const std::string& text) const;
    std::string portable(std::string text) const;

    const Setup& setup_;
    const Mask& mask_;
    const Words& withheld_;
};

} // namespace profcompat::detail

#ifndef PROFCOMPAT_COMPILED
#include <profcompat/investigate/impl/script_words_inl.hpp>
#endif
