package text

import "fmt"

// Count returns "1 shoot" or "2 shoots", for a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
