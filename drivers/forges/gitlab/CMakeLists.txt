target_sources(troupe_forges PRIVATE api.cpp driver.cpp events.cpp)
