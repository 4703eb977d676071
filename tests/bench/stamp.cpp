// A job that says when it began, into the FIFO that lies beside it under its name and `.fifo`.

#include <chrono>
#include <fstream>
#include <string>

int main(int /*argc*/, char** argv) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  std::ofstream fifo(std::string(*argv) + ".fifo");
  return fifo << now.count() << '\n' ? 0 : 1;
}
