package main

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"hone/budget"
)

func TestTableTakesTheRatesOfTheDayOrAnAnnouncedRise(t *testing.T) {
	const source = `[{"id": "elsewhere", "models": [{"id": "gpt-9", "prices": {}}]}, {"id": "openai", "models": [
		{"id": "gpt-9-audio", "prices": {}},
		{"id": "gpt-9", "prices": [
			{"prices": {"input_mtok": 9, "output_mtok": 90}},
			{"constraint": {"start_date": "2026-06-01"},
			 "prices": {"input_mtok": {"base": 2, "tiers": [{"start": 1000, "price": 4}]}, "output_mtok": 8}},
			{"constraint": {"start_date": "2027-06-01"}, "prices": {"input_mtok": 1, "output_mtok": 4}}],
		 "price_variants": [
			{"when": {"service_tier": "default"}, "prices": {}},
			{"when": {"processing": "batch"}, "prices": {"input_mtok": 1, "output_mtok": 4}},
			{"when": {"service_tier": "fast"}, "constraint": {"start_date": "2026-06-01"},
			 "prices": {"input_mtok": 4, "output_mtok": 20}},
			{"when": {"service_tier": "fast"}, "prices": {"input_mtok": 18, "output_mtok": 180}}]},
		{"id": "gpt-5.1", "prices": [
			{"prices": {"input_mtok": 1, "output_mtok": 5}},
			{"constraint": {"start_date": "2027-02-01"}, "prices": {"input_mtok": 2, "output_mtok": 10}}]}]}]`
	encoded, err := generate(strings.NewReader(source), time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	var table struct{ Models map[string]entry }
	if err := json.Unmarshal(encoded, &table); err != nil {
		t.Fatal(err)
	}
	long := &budget.LongPrice{Above: 1000, Input: 4, Output: 8}
	want := map[string]entry{
		"openai/gpt-9": {
			Listing: budget.Listing{Price: budget.Price{Input: 2, Output: 8, Long: long}, CacheMinimum: 1024},
			Tiers:   map[string]float64{"fast": 2.5},
		},
		"openai/gpt-5.1": {Listing: budget.Listing{
			Price: budget.Price{Input: 2, Output: 10}, CacheMinimum: 1024,
			Shutdown: time.Date(2027, 4, 1, 0, 0, 0, 0, time.UTC), Replacement: "gpt-6.2-sol",
		}},
	}
	if !reflect.DeepEqual(table.Models, want) {
		t.Errorf("got %s", encoded)
	}
}
