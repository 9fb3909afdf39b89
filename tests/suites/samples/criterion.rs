// A Criterion.rs suite. It reads which side it is from $SIDE, and reports made-up times.
use criterion::{criterion_group, criterion_main, Criterion};
use std::time::Duration;

fn benches(c: &mut Criterion) {
    let is_new = std::env::var("SIDE").as_deref() == Ok("new");
    let micros = if is_new { 1300 } else { 1000 };
    c.bench_function("sum (a+b)/[2]", |b| {
        b.iter_custom(|count| {
            // Criterion chooses the count by the real clock.
            std::thread::sleep(Duration::from_millis(count));
            Duration::from_micros(micros * count) + Duration::from_nanos(count % 7)
        })
    });
    if is_new {
        c.bench_function("sum", |b| b.iter(|| panic!("no such file")));
    }
}

criterion_group!(all, benches);
criterion_main!(all);
