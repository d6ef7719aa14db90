#include <algorithm>
#include <array>
#include <vector>

#include "tests/cuda/emulation/machine.h"

namespace emulation {
namespace {

constexpr int kSectorBytes = 32;
constexpr int kBanks = 32;

/// One instruction since the warp last met. Its lanes' n-th accesses make up its n-th request.
struct Instruction {
  Space space;
  int bytes;
  std::array<size_t, 32> accesses_by_lane{};
  std::vector<std::vector<uintptr_t>> requests;
};

std::map<const void*, Instruction> instructions;
Traffic* booked;

/// The units of `unit` bytes that the accesses touch.
std::vector<uintptr_t> units_of(const std::vector<uintptr_t>& addresses, int bytes, int unit) {
  std::vector<uintptr_t> units;
  for (const uintptr_t address : addresses) {
    for (uintptr_t at = address / unit; at <= (address + bytes - 1) / unit; ++at) {
      if (units.empty() || units.back() < at) units.push_back(at);
    }
  }
  return units;
}

void book(const Instruction& instruction, std::vector<uintptr_t> addresses) {
  std::ranges::sort(addresses);
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  if (addresses.size() == 1) return;
  if (instruction.space == Space::kGlobal) {
    ++booked->load_requests;
    booked->sectors += std::ssize(units_of(addresses, instruction.bytes, kSectorBytes));
    booked->least_sectors += (std::ssize(addresses) * instruction.bytes + kSectorBytes - 1) / kSectorBytes;
    return;
  }
  const std::vector<uintptr_t> words = units_of(addresses, instruction.bytes, 4);
  std::array<int, kBanks> words_by_bank{};
  for (const uintptr_t word : words) ++words_by_bank[word % kBanks];
  booked->bank_turns += std::ranges::max(words_by_bank);
  booked->least_bank_turns += (std::ssize(words) + kBanks - 1) / kBanks;
}

}  // namespace

[[gnu::noinline]] void count_access(Space space, const void* address, int bytes) {
  Instruction& instruction =
      instructions.try_emplace(__builtin_return_address(0), Instruction{space, bytes}).first->second;
  const size_t request = instruction.accesses_by_lane[threadIdx.x % 32]++;
  if (request == instruction.requests.size()) instruction.requests.emplace_back().reserve(32);
  instruction.requests[request].push_back(reinterpret_cast<uintptr_t>(address));
}

void close_requests() {
  for (auto& [place, instruction] : instructions) {
    for (auto& request : instruction.requests) book(instruction, std::move(request));
  }
  instructions.clear();
}

void book_requests_to(Traffic& traffic) { booked = &traffic; }

}  // namespace emulation
