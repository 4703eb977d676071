target_sources(troupe_forges PRIVATE api.cpp events.cpp label_history.cpp)
