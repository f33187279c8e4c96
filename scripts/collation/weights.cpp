// Prints ICU's collation elements for `tables.mjs`, a record on each line:
//
//   version 78.3
//   locale TAG TABLE                              TAG is sorted by TABLE
//   table TABLE BACKWARDS UPPER_FIRST IGNORED     primaries up to IGNORED do not count
//   lead TOP BYTE                                 where scripts are reordered, primaries that start with TOP get this lead
//   unit CODE-CODE PRIMARY.SECONDARY.TERTIARY …   all of the root's, and those in which another table differs
#include <cstdio>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <unicode/coleitr.h>
#include <unicode/tblcoll.h>
#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/uniset.h>
#include <unicode/usetiter.h>

using namespace icu;

static UErrorCode status = U_ZERO_ERROR;

/** The iterator gives each 64-bit element as one or two halves. */
static std::vector<uint64_t> elementsOf(CollationElementIterator &halves, const UnicodeString &text) {
  std::vector<uint64_t> elements;
  halves.setText(text, status);
  for (int32_t next; (next = halves.next(status)) != CollationElementIterator::NULLORDER;) {
    uint64_t half = (uint32_t)next, primary = half >> 16, secondary = half >> 8 & 0xff;
    if ((half & 0xc0) == 0xc0) elements.back() |= primary << 32 | secondary << 16 | (half & 0x3f);
    else if (half != 0) elements.push_back(primary << 48 | secondary << 24 | (half & 0xff) << 8);
  }
  return elements;
}

static UnicodeSet contractionsOf(RuleBasedCollator &collator) {
  UnicodeSet contractions;
  ucol_getContractionsAndExpansions(collator.toUCollator(), contractions.toUSet(), nullptr, true, &status);
  return contractions;
}

static void printTable(const std::string &name, RuleBasedCollator &collator, RuleBasedCollator &root) {
  bool shifts = collator.getAttribute(UCOL_ALTERNATE_HANDLING, status) == UCOL_SHIFTED;
  printf("table %s %d %d %x\n", name.c_str(), collator.getAttribute(UCOL_FRENCH_COLLATION, status) == UCOL_ON,
         collator.getAttribute(UCOL_CASE_FIRST, status) == UCOL_UPPER_FIRST, shifts ? collator.getVariableTop(status) : 0);
  collator.setAttribute(UCOL_ALTERNATE_HANDLING, UCOL_NON_IGNORABLE, status);

  // Hangul syllables are taken apart by arithmetic. The rare ideographs of planes 2 and 3 would treble the tables.
  UnicodeSet units(u"[[:^Cn:] - [:Co:] - [:Cs:] - [\\u0000 \\uac00-\\ud7a3 \\U00020000-\\U0003ffff]]", status);
  UnicodeSet ownContractions = contractionsOf(collator), rootContractions = contractionsOf(root);
  units.addAll(ownContractions).addAll(rootContractions);
  LocalPointer<CollationElementIterator> own(collator.createCollationElementIterator(UnicodeString()));
  LocalPointer<CollationElementIterator> base(root.createCollationElementIterator(UnicodeString()));
  std::set<uint32_t> tops;
  for (UnicodeSetIterator each(units); each.next();) {
    const UnicodeString &text = each.getString();
    std::vector<uint64_t> elements = elementsOf(*own, text);
    if (!elements.empty() && elements[0] >> 48 && tops.insert(elements[0] >> 48).second) {
      uint8_t key[256];
      collator.getSortKey(text, key, sizeof key);
      printf("lead %x %x\n", (uint32_t)(elements[0] >> 48), key[0]);
    }
    bool isNew = each.isString() && !rootContractions.contains(text);
    if (name != "root" && !isNew && elements == elementsOf(*base, text)) continue;
    printf("unit");
    for (int32_t at = 0; at < text.length(); at = text.moveIndex32(at, 1)) printf(at ? "-%x" : " %x", text.char32At(at));
    for (uint64_t element : elements)
      printf(" %x.%x.%x", (uint32_t)(element >> 32), (uint32_t)(element >> 16 & 0xffff), (uint32_t)(element & 0xffff));
    printf("\n");
  }
}

static RuleBasedCollator *collatorFor(const Locale &locale) {
  return static_cast<RuleBasedCollator *>(Collator::createInstance(locale, status));
}

int main() {
  printf("version %s\n", U_ICU_VERSION);
  RuleBasedCollator *root = collatorFor(Locale::getRoot());
  printTable("root", *root, *root);
  std::map<UnicodeString, std::string> tablesByRules = {{root->getRules(), "root"}};
  auto printLocale = [&](const Locale &locale) {
    std::string tag = locale.toLanguageTag<std::string>(status);
    RuleBasedCollator *collator = collatorFor(locale);
    auto [table, isNew] = tablesByRules.emplace(collator->getRules(), tag);
    if (isNew) printTable(tag, *collator, *root);
    printf("locale %s %s\n", tag.c_str(), table->second.c_str());
  };
  int32_t count;
  const Locale *locales = Collator::getAvailableLocales(count);
  for (int32_t at = 0; at < count; at++) {
    printLocale(locales[at]);
    StringEnumeration *types = Collator::getKeywordValuesForLocale("collation", locales[at], false, status);
    while (const char *type = types->next(nullptr, status)) {
      // `Intl.Collator` takes none of these from a tag.
      if (std::string(type) == "standard" || std::string(type).find("search") == 0) continue;
      Locale variant(locales[at]);
      variant.setKeywordValue("collation", type, status);
      printLocale(variant);
    }
  }
  return U_FAILURE(status);
}
