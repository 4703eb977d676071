target_sources(troupe PRIVATE
  words.cpp)
