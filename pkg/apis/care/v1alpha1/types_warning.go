package v1alpha1

// Warning names something that may not work as meant.
type Warning struct {
	// Type is LeaseRoleMissing, RequestNotFollowed, StepCutShort, PolicySelectsNoNode or ConditionMisspelt. More may be added.
	Type WarningType `json:"type"`
	// Audience is Owner if the shoot's owner may read the warning. With any other value, such as Operator, only the operator may.
	Audience Audience `json:"audience"`
	// Message says what is wrong.
	Message string `json:"message"`
}

// WarningType is the kind of a Warning.
type WarningType string

// The kinds of warnings.
const (
	WarningLeaseRoleMissing    WarningType = "LeaseRoleMissing"
	WarningRequestNotFollowed  WarningType = "RequestNotFollowed"
	WarningStepCutShort        WarningType = "StepCutShort"
	WarningPolicySelectsNoNode WarningType = "PolicySelectsNoNode"
	WarningConditionMisspelt   WarningType = "ConditionMisspelt"
)

// Audience says who may read something. The operator may read everything.
type Audience string

// The audiences.
const (
	AudienceOwner    Audience = "Owner"
	AudienceOperator Audience = "Operator"
)

// SetWarnings sets both WarningDetails and Warnings.
func (s *RemediationStatus) SetWarnings(warnings []Warning) {
	s.WarningDetails, s.Warnings = warnings, nil
	for _, warning := range warnings {
		s.Warnings = append(s.Warnings, warning.Message)
	}
}
