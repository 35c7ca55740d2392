package v1alpha1

// Notification is a channel that is told when health changes.
type Notification struct {
	// Name identifies the channel in logs, metrics and delivery state.
	Name string `json:"name"`
}
