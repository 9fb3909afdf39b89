// Where a tuning's own time goes.
#pragma once

#include <array>

#include "core/method/bench.hpp"
#include "core/records/run.hpp"

namespace decodebench::tuning {

enum class Account : std::uint8_t {
  trials,
  races,
  building,
  checking,
  inputs,
  references,
  searching,
  planning
};

class Ledger {
 public:
  /// Books the time from its making to its end, less what is booked elsewhere meanwhile.
  class Entry {
   public:
    Entry(Ledger& ledger, Account account)
        : ledger_(ledger), account_(account), unbooked_(ledger.unbooked()) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { ledger_.add(account_, ledger_.unbooked() - unbooked_); }

   private:
    Ledger& ledger_;
    Account account_;
    Seconds unbooked_;
  };

  void add(Account account, Seconds time) { totals_.at(static_cast<std::size_t>(account)) += time; }
  [[nodiscard]] Seconds length() const { return steady_now() - began_; }
  /// The largest first. They add up to the length.
  [[nodiscard]] std::vector<Tuning::Cost> profile() const;

 private:
  [[nodiscard]] Seconds unbooked() const;

  Seconds began_ = steady_now();
  std::array<Seconds, 8> totals_{};
};

/// Another bench, with its time booked. Only the variants' own calls count as racing.
class BookedBench final : public method::Bench {
 public:
  BookedBench(Bench& bench, Ledger& ledger) : bench_(bench), ledger_(ledger) {}

  Seconds spent() override { return bench_.spent(); }
  [[nodiscard]] std::size_t slots() const override { return bench_.slots(); }
  [[nodiscard]] bool may_reuse_slots() const override { return bench_.may_reuse_slots(); }
  [[nodiscard]] bool pauses_freely(std::size_t variant) const override {
    return bench_.pauses_freely(variant);
  }
  void renew() override { book(Account::inputs, &Bench::renew); }
  void feed(const method::Feed& feed) override { book(Account::inputs, &Bench::feed, feed); }
  void start(std::size_t variant) override { book(Account::building, &Bench::start, variant); }
  Timing run_stage(std::size_t variant, Stage stage) override {
    return book(Account::building, &Bench::run_stage, variant, stage);
  }
  method::Outcome sample(std::size_t variant, const protocol::TakeSample& request) override;
  [[nodiscard]] std::string obstacle_to_slicing(std::size_t variant,
                                                std::size_t rivals) const override {
    return bench_.obstacle_to_slicing(variant, rivals);
  }
  std::vector<method::Outcome> sample_in_slices(std::span<const method::Turn> turns) override;
  std::map<std::size_t, Failure> settle() override {
    return book(Account::checking, &Bench::settle);
  }
  Notes end_warmup(std::size_t variant) override {
    return book(Account::references, &Bench::end_warmup, variant);
  }
  protocol::Usage finish(std::size_t variant) override {
    return book(Account::building, &Bench::finish, variant);
  }
  void drop(std::size_t variant) override { book(Account::building, &Bench::drop, variant); }
  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override {
    return bench_.debug_command(variant, failure);
  }

 private:
  template <class Result, class... Parameters, class... Args>
  Result book(Account account, Result (Bench::*member)(Parameters...), const Args&... args) {
    const Ledger::Entry entry(ledger_, account);
    return (bench_.*member)(args...);
  }

  Bench& bench_;
  Ledger& ledger_;
};

}  // namespace decodebench::tuning
