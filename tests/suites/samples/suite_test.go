// A Go suite. It reads which side it is from $SIDE, and reports made-up times.
package suite

import (
	"fmt"
	"os"
	"testing"
)

var isNew = os.Getenv("SIDE") == "new"

func takes(old, changed float64) func(*testing.B) {
	return func(b *testing.B) {
		fmt.Print("text without a line break")
		for i := 0; i < b.N; i++ {
			os.Getpid()
		}
		if isNew {
			old = changed
		}
		b.ReportMetric(old, "ns/op")
	}
}

func TestThatMustNotRun(t *testing.T) { t.Fatal("it ran") }

func BenchmarkSteady(b *testing.B) { takes(1000, 1000)(b) }

func BenchmarkSteadyToo(b *testing.B) {
	b.Run("size=1 (a+b)", takes(1000, 1300))
	b.Run("size-16", takes(4000, 2000))
}

func BenchmarkFails(b *testing.B) {
	if isNew {
		b.Fatal("no such file")
	}
	takes(1000, 1000)(b)
}

func BenchmarkPanics(b *testing.B) {
	if isNew {
		panic("at once")
	}
	b.Run("inner", takes(1000, 1000))
}
