package configs

import (
	"errors"
	"maps"
	"reflect"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"

	"hone/internal/fault"
)

// byYAMLTags makes mapstructure name fields as the saved settings do.
func byYAMLTags(config *mapstructure.DecoderConfig) {
	config.TagName, config.SquashTagOption, config.IgnoreUntaggedFields = "yaml", "inline", true
}

// decode replaces the setting in c with the value that won in v, which came from the origin.
func (s setting) decode(v *viper.Viper, c *Config, from origin) error {
	field := s.in(c)
	field.SetZero()
	hook := func(value, into reflect.Value) (any, error) { return s.convert(value.Interface(), into, from.dir) }
	err := v.UnmarshalKey(s.key, field.Addr().Interface(), byYAMLTags, viper.DecodeHook(hook))
	if inner, failed := errors.AsType[*mapstructure.DecodeError](err); failed {
		return from.locate(s.key+inner.Name(), inner.Unwrap())
	}
	if baseline, isBaseline := reflect.TypeAssert[*BaselineSource](field.Addr()); isBaseline {
		baseline.findFile(from.dir)
	}
	for _, path := range pathsIn(field) {
		err = errors.Join(err, resolve(path, from.dir))
	}
	return fault.Misuse(err)
}

// convert is the decode hook. Every value arrives as the text that was written, since mapstructure's own
// conversions take 2.9 for 2 and 30 for 30 nanoseconds.
func (s setting) convert(value any, into reflect.Value, dir string) (any, error) {
	switch value := value.(type) {
	case verbatim:
		into.Set(reflect.ValueOf(maps.Clone(map[string]any(value))))
		return nil, nil // which tells mapstructure that nothing is left to do
	case []string:
		return s.items(value, dir), nil
	case string:
		switch into.Kind() {
		case reflect.Slice:
			return s.items([]string{value}, dir), nil
		case reflect.Pointer:
		default:
			return s.parse(value, into.Type())
		}
	}
	return value, nil
}

// items drops the blank items of a list. In one that a flag can hold, it splits items at commas,
// but leaves whole the name of a file that exists.
func (s setting) items(written []string, dir string) []string {
	items := []string{}
	for _, item := range written {
		parts := strings.Split(item, ",")
		if !s.hasFlag() || s.field.Type.Elem().Implements(sourceType) && exists(item, dir) {
			parts = []string{item}
		}
		for _, part := range parts {
			if plainText(part) != "" {
				items = append(items, part)
			}
		}
	}
	return items
}
