// Mangled symbols, and the ways in which compilers spell one type.
#include "support.hpp"

namespace binary_test {

compiled_entry from_symbol(const std::string& symbol) {
  compiled_entry entry;
  entry.symbol = symbol;
  return described(entry);
}

/// "name(type, type)", with a '?' before each type that is unresolved.
std::string prototype_of(const std::string& symbol) {
  const compiled_entry entry = from_symbol(symbol);
  if (!entry.has_parameters) return entry.name;
  std::string list;
  for (const compiled_parameter& one : entry.parameters) {
    append(list,
           {list.empty() ? "" : ", ", one.type.element.empty() ? "?" : "", one.type.spelling});
  }
  return text({entry.name, "(", list, ")"});
}

/// The substitution with this number, from 0.
std::string substitution(std::size_t number) {
  std::string digits;
  if (number-- == 0) return "S_";
  do digits.insert(0, 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36]);
  while ((number /= 36) != 0);
  return "S" + digits + "_";
}

TEST_CASE("symbols give their prototypes") {
  const char* const cases[][2] = {
      {"_Z1fv", "f()"},
      {"_ZL1fPKfS0_", "f(const float*, const float*)"},
      {"_Z1fPKPVKi", "f(const volatile int* const*)"},
      {"_Z1fPA4_KfPFvlEM1ai", "f(const float (*)[4], void (*)(long), int a::*)"},
      {"_Z1fB5cxx11N1a1bIiLin3EEE", "f(a::b<int, -3>)"},
      {"_Z1fILb1EL4mode2EEvv", "f<true, (mode)2>()"},
      {"_Z1fIJifEEvDpT_DpPS0_", "f<int, float>(int, float, int*, float*)"},
      {"_Z1fIRiEvOT_", "f<int&>(int&)"},
      {"_Z1fIPfEvKT_", "f<float*>(float*)"},
      {"_Z1fI1aEvNT_4typeEP1bIS1_E", "f<a>(?a::type, b<a>*)"},
      {"_Z1fILi2EEv1aIXplT_Li1EEEi", "f<2>(?a<(...)>, int)"},
      {"_Z1fIZ4mainEUliE0_EvT_", "f<main::{lambda(int)#2}>(main::{lambda(int)#2})"},
      {"_Z1fIiENSt9enable_ifIXsr1aIT_E5valueEvE4typeEPS2_", "f<int>(int*)"},
      {"_Z1fIiENSt9enable_ifIXsr1aIT_EE5valueEvE4typeEPS1_", "f<int>(int*)"},
      {"_ZNK1a3getEi", "a::get"},
      {"_ZN1aC1Ei", "a::a"},
      {"_Z1fPKcz", "f"},
      {"_Z99unfinished", "_Z99unfinished"},
      {"_Z1fS9_", "_Z1fS9_"},
      {"plain", "plain"},
  };
  for (const auto& one : cases) CHECK(prototype_of(one[0]) == std::string(one[1]));
}

TEST_CASE("concepts and requires-clauses are left out of a name, and keep its types right") {
  const char* const cases[][2] = {
      {"_Z1aITk4RealfEvPT_PKS0_S0_", "a<float>(float*, const float*, float)"},
      {"_Z1cITk5SizedILi4EEfEvPT_S2_", "c<float>(float*, float*)"},
      {"_Z1dIfQ4RealIT_EEvPS0_S1_", "d<float>(float*, float*)"},
      {"_Z1eIfEvPT_PKS0_QaaeqstS0_Li4E4RealIS0_E", "e<float>(float*, const float*)"},
      {"_Z1fITpTkN3ops3AnyEJfiEEvDp3boxIT_EDpPS2_",
       "f<float, int>(box<float>, box<int>, float*, int*)"},
      {"_Z1hIfQrQT_PS0__XplfL0p_fL0p_XdefL0p0_NRSt14convertible_toIiET3boxIS0_EQ4RealIS0_EEEvS1_"
       "S4_",
       "h<float>(float*, box<float>)"},
      {"_Z1jIJffEQaagtsZT_Li0EfLaaLb1EgtstT_Li1EEvDpPS0_", "j<float, float>(float*, float*)"},
      {"_Z1mITnDkSt8integralLi3EEvPiS0_", "m<3>(int*, int*)"},
      {"_Z1nITtTpTyE3boxEvPT_IJiEES2_", "n<box>(box<int>*, box<int>)"},
      {"_Z1oIiQrQT__XcldtfL0p_1fLi1EEXnw_S0_EXpp_fL0p_EEvPS0_S1_", "o<int>(int*, int*)"},
      {"_Z1tIfQaau23__is_trivially_copyableT_EgtatS0_Li1EEvPS0_S1_", "t<float>(float*, float*)"},
      {"_ZN3clsIfE1sIfQsr3stdE7same_asIT_TL0__EEEvPfPS2_S5_S4_",
       "cls<float>::s<float>(float*, float*, float*, float*)"},
      {"_ZN2frIiEF1yES0_PiS1_Qsr3stdE8integralIT_E", "fr<int>::y(fr<int>, int*, int*)"},
      {"_Z2c3ITkN1n3TwoEI3boxIiEEfEvPT_S4_PS2_", "c3<float>(float*, float*, box<int>*)"},
      // After `T::a::b`, g++ and clang would mean different types by the last substitution.
      {"_Z1xI4tileQgtsrNT_1aE1bLi0EEvPS1_PiS2_", "x<tile>(tile*, int*, ?(...))"},
  };
  for (const auto& one : cases) CHECK(prototype_of(one[0]) == std::string(one[1]));

  std::string long_clause = "_Z1wIfQ";
  for (int i = 0; i < 100; ++i) long_clause += "aasr3stdE7same_asIffE";
  CHECK(prototype_of(long_clause + "Lb1EEvPT_") == "w<float>(float*)");
}

TEST_CASE("of the two symbols that g++ gives a constrained function, the unconstrained is used") {
  compiled_file file;
  for (const char* symbol : {"_Z1cITk5SizedILi4EEfEvPT_S1_", "_Z1cIfEvPT_S1_"}) {
    compiled_entry& entry = file.entries.emplace_back();
    entry.symbol = symbol;
    entry.kind = entry_kind::host_function;
    entry.address = 4096;
  }
  CHECK(function<void(float*, float*)>(file, "c<float>").match.entry.symbol == "_Z1cIfEvPT_S1_");
  check_mismatch(function<void(float*, float)>(file, "c<float>"), "argument 2");
}

TEST_CASE("a symbol may be far longer than the runtime's demangler allows") {
  std::string symbol = "_Z1kIJ";
  for (int i = 0; i < 2000; ++i) symbol += "4tile";
  const compiled_entry entry = from_symbol(symbol + "EEvPf");
  CHECK(entry.evidence == evidence_level::types);
  CHECK(entry.parameters[0].type.spelling == "float*");
}

TEST_CASE("a symbol made to expand or nest without end gives no evidence") {
  std::string doubling = "_Z1f1pIiiE";
  for (std::size_t i = 1; i < 100; ++i) doubling += "S_I" + substitution(i) + substitution(i) + "E";
  std::string chain = "_Z1fPi";
  for (std::size_t i = 0; i < 30000; ++i) chain += "P" + substitution(i);
  std::string guesses = "_Z1fI";
  for (int i = 0; i < 100; ++i) guesses += "Xsr1aI";
  std::string declarations = "_Z1fI", requirements = "_Z1fIiQ";
  for (int i = 0; i < 100000; ++i) {
    declarations += "TtTpTk1aI";
    requirements += "rqQ";
  }
  for (const std::string& symbol :
       {doubling, chain, guesses, "_Z1f" + std::string(500000, 'P') + "i",
        "_Z" + std::string(500000, 'Z'), "_Z1fI" + std::string(500000, 'J'), declarations,
        requirements}) {
    CHECK(!from_symbol(symbol).has_parameters);
  }
  CHECK(prototype_of("_Z1fIT_EvT_") == "f<>(?)");
}

TEST_CASE("a symbol with an empty name in it is not understood") {
  for (const char* symbol : {"_ZcvNEi", "_ZcvNKEi", "_ZNEi", "_Z1fPNE", "_Z1fNIiEE"}) {
    CHECK(from_symbol(symbol).name == symbol);
    CHECK(!from_symbol(symbol).has_parameters);
  }
}

TEST_CASE("a symbol that contradicts the code's own sizes is not believed") {
  compiled_entry entry;
  entry.symbol = "_Z1kd";
  entry.has_parameters = true;
  entry.evidence = evidence_level::sizes;
  entry.parameters.emplace_back().size = 4;
  CHECK(compare(description_of<void(float)>, described(entry)).evidence == evidence_level::sizes);
}

TEST_CASE("spellings differ only where no compiler could be the cause") {
  const struct {
    const char* one;
    const char* other;
    likeness verdict;
  } cases[] = {
      {"t<long unsigned int, 4>", "t<unsigned long, 4UL>", likeness::same},
      {"t<short unsigned int, t<long long int> >", "t<unsigned short, t<long long>>",
       likeness::same},
      {"{anonymous}::s", "(anonymous namespace)::s", likeness::same},
      {"_GLOBAL__N__f66d5f1e_4_n_cu_main::s", "(anonymous namespace)::s", likeness::same},
      {"void (*)(long int, const int*) noexcept", "void (*)(long, const int *)", likeness::same},
      {"const s", "s", likeness::same},
      {"a::s", "a::v1::s", likeness::unsure},
      {"s", "v1::s", likeness::unsure},
      {"cub::CUB_SM_800::s", "cub::CUB_SM_900::s", likeness::unsure},
      {"t<float>", "t<float, 4>", likeness::unsure},
      {"t<a::e::y>", "t<(a::e)1>", likeness::unsure},
      {"t<'c'>", "t<99>", likeness::unsure},
      {"t<const float>", "t<float>", likeness::unsure},
      {"main()::local", "main::local", likeness::unsure},
      {"main()::<lambda()>", "main::{lambda()#1}", likeness::unsure},
      {"(lambda at n.cu:11:33)", "main::{lambda()#1}", likeness::unsure},
      {"a::s", "a::r", likeness::different},
      {"a::s", "b::s", likeness::different},
      {"t<float, 4>", "t<float, 8>", likeness::different},
      {"t<float>", "t<__half, 4>", likeness::different},
      {"t<int*>", "t<unsigned int*>", likeness::different},
      {"float [4]", "float [3]", likeness::different},
  };
  for (const auto& pair : cases) {
    INFO(std::string(pair.one) << " and " << std::string(pair.other));
    CHECK(compare_spellings(pair.one, pair.other) == pair.verdict);
    CHECK(compare_spellings(pair.other, pair.one) == pair.verdict);
  }
}

}  // namespace binary_test
