// This job writes the time at which it began into the FIFO beside it, which has its name plus
// `.fifo`.

#include <chrono>
#include <fstream>
#include <string>

int main(int /*argc*/, char** argv) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  std::ofstream fifo(std::string(*argv) + ".fifo");
  return fifo << now.count() << '\n' ? 0 : 1;
}
