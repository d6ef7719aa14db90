#include <gmock/gmock.h>

#include "base/files.h"
#include "recipes/synthetic_speech.h"
#include "tests/support/environment.h"

namespace gaussmith::test {
namespace {

using testing::HasSubstr;

TEST(TrainingReport, ShowsAWrongTranscriptFirstAndKeepsItsScriptAsText) {
  const TemporaryFolder root;
  write_synthetic_corpus(root / "corpus", {});
  // The first utterance gets the second one's words and a script; the third gets no audio.
  const Outcome edit = run_shell("cd " + shell_quoted(root / "corpus") + R"sh( &&
      sed -i "1s|\( .*\)| $(sed -n '2s/^[^ ]* //p' text) <script>alert(1)</script>|" text &&
      sed -i '3s| .*| absent.wav|' wav.scp && head -n 1 text | cut -d ' ' -f 1 | tr -d '\n')sh");
  ASSERT_EQ(edit.status, 0) << edit.err;
  const Outcome outcome =
      run_gaussmith({"train", root / "corpus", "--lexicon", root / "corpus/lexicon.txt", "-o", root / "model",
                     "--recipe", "mono", "--test", root / "corpus"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  const std::string page = read_file(root / "model/report.html");
  const size_t first_excerpt = page.find("<figure class=\"excerpt\">");
  ASSERT_NE(first_excerpt, std::string::npos);
  EXPECT_THAT(page.substr(first_excerpt, 100), HasSubstr("<b>" + edit.out + "</b>"));
  for (const char* part :
       {"&#60;script&#62;alert(1)&#60;/script&#62;", "Likelihood by iteration", "Time by stage",
        "Phone durations", "<b>WER ", "src=\"data:image/png;base64,", "absent.wav"}) {
    EXPECT_NE(page.find(part), std::string::npos) << part;
  }
  for (const char* part : {"<script", "http:", "https:", "url("})
    EXPECT_EQ(page.find(part), std::string::npos) << part;
}

}  // namespace
}  // namespace gaussmith::test
