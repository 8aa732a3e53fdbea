package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/mat"
)

func clustered(values []float64, sizes ...int) Estimate {
	var s Sample
	for cluster, size := range sizes {
		for _, v := range values[:size] {
			s.Add(strconv.Itoa(cluster), v)
		}
		values = values[size:]
	}
	return s.Estimate()
}

// The reference leaves each cluster out in turn, and writes the degrees of freedom with whole matrices.
func TestTheJackknifeMatchesItsDefinition(t *testing.T) {
	x, sizes := slices.Sorted(slices.Values(x)), []int{6, 1, 2, 3}
	const rho = 0.7444236911449036 // by analysis of variance in NumPy
	covariance := mat.NewDense(len(x), len(x), nil)
	shifts, from := mat.NewDense(len(sizes), len(x), nil), 0
	for cluster, size := range sizes {
		for i := range x {
			weight := -1 / float64(len(x))
			if i < from || i >= from+size {
				weight += 1 / float64(len(x)-size)
			}
			shifts.Set(cluster, i, weight)
		}
		for i := range size * size {
			covariance.Set(from+i/size, from+i%size, rho)
		}
		for i := range size {
			covariance.Set(from+i, from+i, 1)
		}
		from += size
	}
	var shifted, m mat.Dense
	shifted.Mul(shifts, mat.NewDense(len(x), 1, x))
	m.Product(shifts, covariance, shifts.T())
	want := []float64{shifted.Norm(2) * math.Sqrt(3.0/4), m.Trace() * m.Trace() / (m.Norm(2) * m.Norm(2))}
	got := clustered(x, sizes...)
	if diff := cmp.Diff(want, []float64{got.SE, got.DF}, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}

	means := Mean([]float64{Average(x[:4]), Average(x[4:8]), Average(x[8:])})
	means.N = len(x)
	if diff := cmp.Diff(means, clustered(x, 4, 4, 4), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("equal clusters:\n%s", diff)
	}
}

func TestFalseVerdictsStayRareInEveryLayoutOfClusters(t *testing.T) {
	const trials, mostFalse = 2000, 0.065 // three standard errors above Alpha
	times := func(count, size int) []int { return slices.Repeat([]int{size}, count) }
	layouts := map[string][]int{
		"singles":    times(30, 1),
		"3 equal":    times(3, 10),
		"5 uneven":   {1, 2, 5, 12, 30},
		"80 of 120":  append(times(40, 1), 80),
		"40 of 120":  append(times(80, 1), 40),
		"15 of 120":  append(times(105, 1), 15),
		"two large":  append(times(40, 1), 40, 40),
		"five large": append(times(50, 1), times(5, 14)...),
		"ten large":  append(times(100, 1), times(10, 5)...),
		"halving":    {64, 32, 16, 8, 4, 2, 1, 1},
		"1 to 15":    {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	}
	for name, sizes := range layouts {
		var rates []float64
		for _, rho := range []float64{0, 0.1, 0.5, 0.9} {
			rng, wrong := rand.New(rand.NewPCG(1, 2)), 0
			clusters := make([]cluster, len(sizes))
			for range trials {
				for i, size := range sizes {
					n := float64(size)
					sum := rng.NormFloat64() * math.Sqrt(n*n*rho+n*(1-rho))
					clusters[i] = cluster{size: n, sum: sum, weight: n, weighted: sum}
					for range size - 1 {
						clusters[i].squares += (1 - rho) * math.Pow(rng.NormFloat64(), 2)
					}
				}
				if estimate(clusters).P < Alpha {
					wrong++
				}
			}
			rates = append(rates, float64(wrong)/trials)
		}
		if t.Logf("%s: %.3f", name, rates); slices.Max(rates) > mostFalse {
			t.Errorf("%s has too many false verdicts", name)
		} else if slices.Max(rates) == 0 {
			t.Errorf("%s never gives a verdict", name)
		}
	}
}

func TestAllLooksTogetherSpendAlpha(t *testing.T) {
	spent := 0.0
	for look := 1; look <= 10_000; look++ {
		spent += LookAlpha(look)
	}
	if spent > Alpha || spent < 0.999*Alpha {
		t.Errorf("they spend %v", spent)
	}
}

func TestPairedCountsEveryRepeatAndMatchesItsInterval(t *testing.T) {
	var p Paired
	for i := range x {
		p.Add(strconv.Itoa(i), x[i], y[i])
	}
	p.Add("lost", None, 1)
	p.AddRepeats("both lost", []float64{None, None}, []float64{None, 0}, 1)
	if want := (Sides{A: 2, Both: 1}); p.Missing != want {
		t.Errorf("missing: %+v", p.Missing)
	}
	for alpha, want := range map[float64]string{0.18: NoEvidence, 0.181: Better} { // p is 0.1802
		got := p.Test(alpha)
		if got.Verdict != want || (got.Low > 0) != (want == Better) || math.Abs(got.A-got.B-0.0825) > 1e-12 {
			t.Errorf("at %v: %+v", alpha, got)
		}
	}
}
