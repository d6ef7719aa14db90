#include "corpora/number_speller.h"

#include <unicode/rbnf.h>
#include <unicode/uchar.h>

#include <mutex>

namespace gaussmith {

struct NumberSpeller::Rules {
  Rules(const icu::Locale& locale, UErrorCode& status)
      : words(icu::URBNF_SPELLOUT, locale, status),
        ordinals(icu::URBNF_ORDINAL, locale, status),
        figures(icu::NumberFormat::createInstance(locale, status)) {}

  /// Codes such as 007, and numbers too long to say, are read out digit by digit.
  icu::UnicodeString digit_by_digit(const icu::UnicodeString& text) const {
    constexpr int kMostDigits = 12;
    if (text.length() <= kMostDigits && u_charDigitValue(text[0]) != 0) return {};
    icu::UnicodeString spelt;
    for (int32_t at = 0; at < text.length(); ++at) {
      if (u_isdigit(text[at]) == 0) return {};
      words.format(u_charDigitValue(text[at]), spelt).append(u' ');
    }
    return spelt;
  }

  icu::UnicodeString as_ordinal(int32_t value, const icu::UnicodeString& text) const {
    icu::UnicodeString written;
    if (ordinals.format(value, written).caseCompare(text, U_FOLD_CASE_DEFAULT) != 0) return {};
    for (const char16_t* rule_set : {u"%spellout-ordinal", u"%spellout-ordinal-masculine"}) {
      UErrorCode status = U_ZERO_ERROR;
      icu::FieldPosition unused;
      icu::UnicodeString spelt;
      words.format(value, rule_set, spelt, unused, status);
      if (U_SUCCESS(status) != 0) return spelt;
    }
    return {};
  }

  icu::UnicodeString spell(const icu::UnicodeString& text) const {
    icu::UnicodeString spelt = digit_by_digit(text);
    if (spelt.length() > 0) return spelt;
    icu::Formattable value;
    icu::ParsePosition position;
    figures->parse(text, value, position);
    UErrorCode status = U_ZERO_ERROR;
    if (position.getIndex() == 0 || value.getDouble(status) >= 1e15) return {};
    if (position.getIndex() == text.length()) return words.format(value.getDouble(status), spelt);
    return value.getType() == icu::Formattable::kLong ? as_ordinal(value.getLong(), text) : spelt;
  }

  icu::RuleBasedNumberFormat words;
  icu::RuleBasedNumberFormat ordinals;
  std::unique_ptr<icu::NumberFormat> figures;
  std::mutex mutex;
};

NumberSpeller::NumberSpeller(const std::string& language) {
  if (language.empty()) return;
  const icu::Locale locale = icu::Locale::createCanonical(language.c_str());
  UErrorCode status = U_ZERO_ERROR;
  auto rules = std::make_shared<Rules>(locale, status);
  if (U_FAILURE(status) != 0) return;
  // For a language that it lacks, ICU falls back on the user's own, which would be wrong.
  const icu::Locale found = rules->words.getLocale(ULOC_VALID_LOCALE, status);
  if (std::string_view(found.getLanguage()) != locale.getLanguage()) return;
  rules->figures->setLenient(0);
  rules_ = std::move(rules);
}

std::string NumberSpeller::spell(std::string_view text) const {
  constexpr size_t kLongestNumber = 64;
  if (!rules_ || text.size() > kLongestNumber) return {};
  const icu::UnicodeString figures = icu::UnicodeString::fromUTF8(text);
  if (u_isdigit(figures[0]) == 0) return {};
  const std::scoped_lock lock(rules_->mutex);
  std::string spelt;
  return rules_->spell(figures).toUTF8String(spelt);
}

}  // namespace gaussmith
