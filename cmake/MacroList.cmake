# Writes a line of MACRO(folder, "name") for each name, from which a source file makes a table.
function(write_macro_list output macro)
  set(lines "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${name}" folder)
    string(APPEND lines "${macro}(${folder}, \"${name}\")\n")
  endforeach()
  file(CONFIGURE OUTPUT "${generated}/${output}" CONTENT "@lines@" @ONLY)
endfunction()
