package dataset_test

import (
	"fmt"
	"log"

	"hone/dataset"
)

func Example() {
	examples, err := dataset.Read("testdata/pyarrow.parquet")
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range examples {
		fmt.Printf("%s: %g points, theme %q\n", e.ID, e.Possible(), e.Theme())
	}
	training, held := dataset.Split(examples, 1, 42)
	fmt.Println(len(training), "to search on,", len(held), "held out")
	// Output:
	// knee: 5 points, theme "context_seeking"
	// ear: 3 points, theme ""
	// 1 to search on, 1 held out
}
