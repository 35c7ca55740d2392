package checker

// Fit returns as many items of the groups as there is room for, in order, and counts the rest. Each group has its reserved
// share of the room first, so that a large one hides no other.
func Fit[T any](groups [][]T, room, reserved int) (listed []T, omitted int32) {
	for _, group := range groups {
		room -= min(len(group), reserved)
	}
	for _, group := range groups {
		share := min(len(group), reserved+room)
		room -= max(share-reserved, 0)
		listed, omitted = append(listed, group[:share]...), omitted+int32(len(group)-share)
	}
	return listed, omitted
}
