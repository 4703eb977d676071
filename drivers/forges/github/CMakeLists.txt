target_sources(troupe_forges PRIVATE api.cpp app.cpp dialect.cpp dialect_api.cpp events.cpp)
