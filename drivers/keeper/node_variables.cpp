#include "drivers/keeper/node_variables.hpp"

#include "drivers/posix/child.hpp"

namespace troupe {

Variables node_variables(const std::set<std::string>& also) {
  static const std::set<std::string> harmless{"PATH", "LANG", "LANGUAGE", "TZ"};
  Variables variables;
  for (const auto& variable : own_environment()) {
    const auto name = variable.substr(0, variable.find('='));
    if (name != variable &&
        (harmless.contains(name) || also.contains(name) || name.starts_with("LC_"))) {
      variables[name] = variable.substr(name.size() + 1);
    }
  }
  return variables;
}

Variables node_variables_for(const RunSpec& spec, const std::set<std::string>& also) {
  auto variables = node_variables(also);
  if (spec.image) {
    std::erase_if(variables, [](const auto& variable) { return variable.first != "TZ"; });
  }
  return variables;
}

}  // namespace troupe
