// Package install tests the chart and the registration. Gardener's own installer puts them into a landscape, and the
// operator then runs with no more than they grant. It may not give the operator an administrator's credentials in the seed.
package install
