package report

import "encoding/json"

// chart is a plot with two axes, which assets/charts.js draws.
type chart struct {
	Title  string  `json:"title"`
	X      axis    `json:"x"`
	Y      axis    `json:"y"`
	Curves []curve `json:"curves"`
	Levels []level `json:"levels,omitempty"`
	// Diagonal draws the line y = x, on axes from 0 to 1.
	Diagonal bool `json:"diagonal,omitempty"`
}

type axis struct {
	Label string `json:"label"`
	Unit  unit   `json:"unit"`
	Log   bool   `json:"log,omitempty"`
	Zero  bool   `json:"zero,omitempty"`
}

// unit says how an axis writes its values.
type unit string

const (
	inNumbers unit = "numbers"
	inDollars unit = "dollars"
	inPoints  unit = "points"
	inGain    unit = "gain"
	inPercent unit = "percent"
)

// curve is points of one colour.
type curve struct {
	Name   string  `json:"-"` // for the legend; "" leaves it out
	Class  string  `json:"class"`
	Join   join    `json:"join,omitempty"`
	Points []point `json:"points"`
}

// join is how a curve's points are connected. By default they are not.
type join string

const (
	straight join = "linear"
	stepped  join = "step-after" // drawn without its points
)

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	// Low and High bound Y, where they differ.
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Label string  `json:"label,omitempty"`
	Tip   string  `json:"tip"`
}

// level is a value of y drawn across the chart, with its interval where Low and High differ.
type level struct {
	Label string  `json:"label"`
	Class string  `json:"class"`
	Y     float64 `json:"y"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// JSON returns what the script reads.
func (c *chart) JSON() (string, error) {
	data, err := json.Marshal(c)
	return string(data), err
}

// Legend names the curves.
func (c *chart) Legend() (keys []legendKey) {
	for _, curve := range c.Curves {
		if curve.Name != "" {
			keys = append(keys, legendKey{curve.Class, curve.Name})
		}
	}
	return keys
}
