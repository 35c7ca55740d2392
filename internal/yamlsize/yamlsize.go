// Package yamlsize measures decoded YAML. An alias of a long text costs the parser nothing, and so passes its guard, but
// is written out in full when the value becomes JSON. The package depends on nothing else in the project.
package yamlsize

// Text returns the length of all keys and strings in the value, each counted as often as it appears.
func Text(value any) (size int) {
	switch v := value.(type) {
	case string:
		return len(v)
	case map[any]any:
		for key, field := range v {
			size += Text(key) + Text(field)
		}
	case []any:
		for _, item := range v {
			size += Text(item)
		}
	}
	return size
}
