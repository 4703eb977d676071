add_library(troupe_forges INTERFACE)
