#include "tcosim/app/cli/completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/support/base/element_type.hpp"
#include "tcosim/workload/job/workload.hpp"

namespace tcosim::app {
namespace {

constexpr std::string_view script =
    R"script(# Completion for tcosim, in bash or zsh: source <(tcosim completion)
if [ -n "${{ZSH_VERSION-}}" ]; then
  autoload -U +X compinit bashcompinit
  whence compdef >/dev/null || compinit
  bashcompinit
fi
_tcosim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} choices= files=
  case "$COMP_CWORD ${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}} $word" in
{}  esac
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
  # With no match, the shell offers files itself.
  if [ -n "$files" ] && [ ${{#COMPREPLY[@]}} -gt 0 ]; then
    local IFS=$'\n'
    COMPREPLY+=($(compgen -f -- "$word"))
  fi
}}
complete -o default -F _tcosim tcosim
)script";

}  // namespace

std::string completion_script(const std::vector<CommandWords>& commands) {
  std::string cases;
  const auto offer = [&](const std::string& pattern, const std::vector<std::string>& choices,
                         bool with_files = false) {
    cases += fmt::format("    {}) choices='{}'{} ;;\n", pattern, fmt::join(choices, " "),
                         with_files ? " files=yes" : "");
  };
  const auto after = [](std::string_view word) { return fmt::format("*' {} '*", word); };
  std::vector<std::string> names{"--help", "--version"};
  for (const CommandWords& command : commands) names.push_back(command.name);
  offer("'1 '*", names);
  for (const auto& [name, flags] : commands) offer(fmt::format("*' {} '*' -'*", name), flags);
  for (const auto& [flag, catalogue_kind] : {std::pair{"--chip", CatalogueKind::Chip},
                                             {"--versus", CatalogueKind::Chip},
                                             {"--model", CatalogueKind::Model},
                                             {"--software", CatalogueKind::Software},
                                             {"--datacenter", CatalogueKind::Datacenter},
                                             {"sweep sweep", CatalogueKind::Study},
                                             {"curve curve", CatalogueKind::Study},
                                             {"kernel kernel", CatalogueKind::Kernel}})
    offer(after(flag), catalogue_names(catalogue_kind), true);
  std::vector<std::string> all;
  for (const CatalogueKind catalogue_kind : values_of<CatalogueKind>())
    std::ranges::copy(catalogue_names(catalogue_kind), std::back_inserter(all));
  offer(after("inspect inspect"), all, true);
  offer(after("init init"), starter_kinds());
  offer(after("schema schema"), schema_kinds());
  offer(after("--format"), all_names<Format>());
  offer(after("--task"), all_names<workload::TaskKind>());
  offer(after("--dtype"), all_names<ElementType>());
  offer(after("--engine"), {"fast", "detailed"});
  return fmt::format(script, cases);
}

}  // namespace tcosim::app
