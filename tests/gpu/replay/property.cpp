// Random programs give the same bytes, plainly and replayed.
#include <random>

#include "support.hpp"

namespace gantry_test {

/// Each step runs one of a dozen sequences, more than a cache holds, with some arguments changed.
class random_program {
 public:
  random_program(unsigned seed, const with_replay& where)
      : seed_(seed), memory_(where.a), outer_(where.on) {}

  void operator()(gantry::stream s, unsigned step) const {
    std::mt19937 of_step(seed_ * 1000 + step);
    const auto sequence = static_cast<unsigned>(of_step() % (of_step() % 3 == 0 ? 12 : 2));
    const bool all_change = of_step() % 4 == 0;
    std::mt19937 of_sequence(~(seed_ * 1000 + sequence));
    for (auto left = of_sequence() % 40; left > 0; --left) {
      const auto kind = static_cast<unsigned>(of_sequence() % 100);
      const auto usual = of_sequence();
      std::minstd_rand values(all_change || of_step() % 3 == 0 ? of_step() : usual);
      enqueue(s, kind, [&](unsigned limit) { return static_cast<unsigned>(values() % limit); });
    }
  }

 private:
  void enqueue(gantry::stream s, unsigned kind,
               const std::function<unsigned(unsigned)>& draw) const {
    constexpr unsigned length = with_replay::length;
    const unsigned row = draw(4);
    unsigned* out = &memory_[row * length + draw(32)];
    const unsigned* in = &memory_[(row + 1 + draw(3)) % 4 * length + draw(32)];
    const unsigned salt = draw(1U << 30);
    const auto n = static_cast<int>(draw(length - 32));
    const unsigned blocks = draw(100) == 0 ? 0 : 2 + 2 * draw(4);
    const unsigned threads = 32 + draw(96);
    gantry::config shape(blocks, threads, draw(4) * 16'000);
    if (kind % 8 == 1) shape = shape.cooperative();
    if (kind % 8 == 2) shape = shape.dependent();
    if (kind % 8 == 3 && has_clusters_) shape = shape.cluster(2);

    if (kind < 65) {
      gantry::launch<mix>(s, shape, out, in, salt, n);
    } else if (kind < 80) {
      salts many = {};
      many.values[draw(35)] = salt;
      gantry::launch<mix_many>(s, shape, static_cast<char>(salt % 100), out, many,
                               static_cast<short>(salt % 1000), n);
    } else if (kind < 90) {
      bump_(s, {1, 32}, out, salt);
    } else if (kind < 93) {
      CHECK(!gantry::launch<mix>.try_call(s, {1, 4096}, out, in, salt, n).ok());
    } else if (kind < 97) {
      gantry::host_function<set_bytes>(s, out, static_cast<int>(salt));
    } else if (seed_ % 4 == 1) {
      REQUIRE_CUDA(cudaMemcpyAsync(out, in, 64, cudaMemcpyDefault, s.native()));
    } else if (seed_ % 4 == 2) {
      mix_with_chevrons(outer_, out, in, salt, n);
    }
  }

  unsigned seed_;
  unsigned* memory_;
  cudaStream_t outer_;
  bool has_clusters_ = has_hopper_features();
  gantry::launcher<void(unsigned*, unsigned)> bump_ = load_bump();
};

TEST_CASE_FIXTURE(with_replay, "random programs give the bytes of plain launches") {
  gantry::replay_counts total;
  for (unsigned seed = 0; seed < 24; ++seed) {
    INFO("seed ", seed);
    const random_program program(seed, *this);
    step = gantry::replay();
    check_like_plain([&](gantry::stream s) { program(s, salt); }, 60);
    total.replayed += step.counts().replayed;
    total.updated += step.counts().updated;
  }
  MESSAGE(total.replayed, " launches replayed, ", total.updated, " updated");
  CHECK(total.updated > 1000);
  CHECK(total.replayed > total.updated + 1000);
}

}  // namespace gantry_test
