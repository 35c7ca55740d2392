// Package v1alpha1 is the API of the shoot-care extension: three stored kinds (ShootHealth, NodeRemediation,
// ShootHistory) and two configurations (CareConfig, ControllerConfiguration), with their defaults and validation. It
// does no I/O.
//
// +kubebuilder:object:generate=true
// +groupName=care.extensions.gardener.cloud
package v1alpha1
