#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <hwy/targets.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <filesystem>

#include "kernels/control/backend.h"
#include "kernels/cpu/backend.h"
#include "kernels/cpu/passes.h"
#include "tests/kernels/cases.h"
#include "tests/kernels/cases/agreement.h"
#include "tests/kernels/cases/checks.h"
#include "tests/support/environment.h"

namespace gaussmith::test {
namespace {

using testing::HasSubstr;

class CpuCase : public testing::TestWithParam<BackendCase> {};

TEST_P(CpuCase, PassesOnEveryInstructionSet) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    GetParam().check(*cpu::make_backend({}));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_P(CpuCase, PassesFromDisk) { GetParam().check(*cpu::make_backend({.memory = 1})); }

INSTANTIATE_TEST_SUITE_P(All, CpuCase, testing::ValuesIn(backend_cases()),
                         [](const auto& entry) { return entry.param.name; });

TEST(Control, SearchesAsBruteForceDoes) { check_search_by_brute_force(*control::make_backend()); }

TEST(Agreement, NanIsNotClose) {
  testing::TestPartResultArray failures;
  {
    const testing::ScopedFakeTestPartResultReporter reporter(&failures);
    expect_close("scores", Matrix(1, 1, std::nanf("")), Matrix(1, 1), {1e30, 1e30});
  }
  EXPECT_GT(failures.size(), 0);
}

TEST(ForwardBackward, KeepingFewerScoresChangesNothing) {
  constexpr int kFrames = 300;
  const Sample sample = speech_like(3, {{kFrames}}, Random(1));
  const cpu::PackedMixtures mixtures(mixtures_for(sample, {2, 3, 5, 4}, Random(2)));
  const SearchGraph graph = random_graph(200, mixtures.size(), 6, Random(3));
  const auto backend = cpu::make_backend({});
  const FeaturesHandle features = sample.stored_in(*backend);
  const auto keeping = [&](int64_t scores) {
    return numbers_of({cpu::traverse(graph, mixtures, cpu::held(*features).utterance(0).get(), kFrames,
                                     {.method = SearchMethod::kForwardBackward, .beam = 40}, scores)});
  };
  const std::vector<double> all_kept = keeping(1'000'000);
  ASSERT_GT(all_kept.size(), 3 * kFrames);
  for (const int64_t scores : {1, 500, 5000}) EXPECT_TRUE(keeping(scores) == all_kept) << scores << " scores";
}

Sample sample_to_spill() {
  Sample sample = speech_like(13, {{400, 40}, {}, {90, 0, 7}, {300}, {20}}, Random(1));
  label_frames(sample, 3, true, Random(2));
  return sample;
}

TEST(Spilling, ChangesNoResultAndLeavesNoFile) {
  const Sample sample = sample_to_spill();
  const Mixtures mixtures = mixtures_for(sample, {4, 1, 7}, Random(3));
  const Centroids centroids = centroids_for(sample, {4, 1, 7}, Random(4));
  const std::vector<double> in_memory = all_statistics(*cpu::make_backend({}), sample, mixtures, centroids);
  const TemporaryFolder folder;
  for (const int64_t memory : {1, 30'000, 60'000}) {
    const auto backend = cpu::make_backend({memory, folder.path()});
    const FeaturesHandle other = sample.stored_in(*backend);
    EXPECT_TRUE(all_statistics(*backend, sample, mixtures, centroids) == in_memory) << memory << " bytes";
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  }
}

TEST(Spilling, StoresShareOneBudgetAndGiveItBack) {
  cpu::MemoryBudget budget({.memory = 1000 * sizeof(float)});
  const auto fill = [](float* values) { *values = 7; };
  cpu::ShardStore second(budget);
  {
    cpu::ShardStore first(budget);
    first.append(600, fill);
    second.append(600, fill);
    second.append(400, fill);
    EXPECT_FALSE(first.spilled(0));
  }
  second.append(600, fill);
  second.append(1, fill);
  for (int shard = 0; shard < 4; ++shard) {
    EXPECT_EQ(second.spilled(shard), shard == 0 || shard == 3);
    EXPECT_EQ(*second.pin(shard, 0, 1), 7);
  }
}

TEST(Spilling, AnUnusableFolderIsNamed) {
  const TemporaryFolder folder;
  const std::string plain_file = folder.write("file", "");
  const auto backend = cpu::make_backend({1, plain_file});
  EXPECT_THAT(error_from([&] { sample_to_spill().stored_in(*backend); }),
              testing::AllOf(HasSubstr(plain_file), HasSubstr("Not a directory")));
}

TEST(Spilling, ADiskThatTakesNoMoreIsAnError) {
  const TemporaryFolder folder;
  const auto backend = cpu::make_backend({1, folder.path()});
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{25'000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = error_from([&] { sample_to_spill().stored_in(*backend); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(message,
              testing::AllOf(HasSubstr(folder.path()), HasSubstr("--memory"), HasSubstr("too large")));
}

}  // namespace
}  // namespace gaussmith::test
