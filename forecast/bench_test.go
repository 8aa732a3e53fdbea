package forecast

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const eventsPerPatient = 500

func benchmarkDay(event int) string {
	return time.Date(2023, 1, 1+event, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func writeCase(w io.Writer, patient int) {
	fmt.Fprintf(w, `{"patient": "p%d", "cutoff": %q, "events": [`, patient, benchmarkDay(eventsPerPatient-30))
	for i := range eventsPerPatient {
		fmt.Fprintf(w, `%.*s{"date": %q, "type": %q, "description": "Item %d of the record", "result": "%d mg/dL"}`,
			i, ",", benchmarkDay(i), eventTypes[i%len(eventTypes)], i%40, i)
	}
	fmt.Fprintln(w, "]}")
}

func writeResources(w io.Writer, patient int) {
	for i := range eventsPerPatient {
		fmt.Fprintf(w, `{"resourceType": "Observation", "id": "o%d-%d", "status": "final",
			"subject": {"reference": "Patient/p%[1]d"}, `+
			`"category": [{"coding": [{"code": "laboratory"}]}], "code": {"coding": [{"code": "1-1",
				"display": "Item %[3]d of the record"}]}, `+
			`"effectiveDateTime": "%[4]sT09:00:00-05:00", "issued": "%[4]sT12:00:00-05:00",
				"valueQuantity": {"value": %[2]d, "unit": "mg/dL"}}`+"\n",
			patient, i, i%40, benchmarkDay(i))
	}
}

// BenchmarkLoad reports the time for each event, which stays level as the patients grow tenfold.
func BenchmarkLoad(b *testing.B) {
	for _, form := range []struct {
		name  string
		write func(io.Writer, int)
	}{{"cases", writeCase}, {"fhir", writeResources}} {
		for _, patients := range []int{100, 1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", form.name, patients), func(b *testing.B) {
				file, err := os.Create(filepath.Join(b.TempDir(), "data.jsonl"))
				if err != nil {
					b.Fatal(err)
				}
				w := bufio.NewWriter(file)
				for patient := range patients {
					form.write(w, patient)
				}
				if err := errors.Join(w.Flush(), file.Close()); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if examples, _, err := Load(b.Context(), file.Name(), Selection{}); err != nil ||
						len(examples) != patients {
						b.Fatal(len(examples), err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*patients*eventsPerPatient), "ns/event")
			})
		}
	}
}
