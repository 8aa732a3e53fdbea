package doc

// Chart is a plot with two axes. A page's charts.js draws it from its JSON.
type Chart struct {
	Title  string  `json:"title"`
	X      Axis    `json:"x"`
	Y      Axis    `json:"y"`
	Curves []Curve `json:"curves"`
	Levels []Level `json:"levels,omitempty"`
	// Diagonal draws the line y = x, on axes from 0 to 1.
	Diagonal bool `json:"diagonal,omitempty"`
}

// Axis is one side of a chart.
type Axis struct {
	Label string `json:"label"`
	Unit  Unit   `json:"unit"`
	Log   bool   `json:"log,omitempty"`
	Zero  bool   `json:"zero,omitempty"`
}

// Unit says how an axis writes its values.
type Unit string

// The units.
const (
	InNumbers Unit = "numbers"
	InDollars Unit = "dollars"
	InPoints  Unit = "points"
	InGain    Unit = "gain"
	InPercent Unit = "percent"
)

// Curve is points of one colour.
type Curve struct {
	Name   string  `json:"-"` // for the legend; "" leaves it out
	Colour Tone    `json:"class"`
	Join   Join    `json:"join,omitempty"`
	Points []Point `json:"points"`
}

// Join is how a curve's points are connected. By default they are not.
type Join string

// The joins.
const (
	Straight Join = "linear"
	Stepped  Join = "step-after" // drawn without its points
)

// Point is a point of a curve. Low and High bound Y, where they differ.
type Point struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Label string  `json:"label,omitempty"`
	Tip   string  `json:"tip"`
}

// Level is a value of y drawn across the chart, with its interval where Low and High differ.
type Level struct {
	Label  string  `json:"label"`
	Colour Tone    `json:"class"`
	Y      float64 `json:"y"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// Legend names the curves.
func (c Chart) Legend() (keys []LegendKey) {
	for _, curve := range c.Curves {
		if curve.Name != "" {
			keys = append(keys, LegendKey{Name: curve.Name, Colour: curve.Colour})
		}
	}
	return keys
}
