// Package testdata gives reasons that are not in the catalogue, in each way that the tests must notice.
package testdata

const constant = "InConstant"

func failure(message, why string) Finding { return Finding{Reason: why, Message: message} }

func rules(f Finding, kind string) {
	_ = Finding{Reason: "InLiteral", Kind: "NoReason"}
	f.Reason, f.Message = "Assigned", "No reason."
	variable := "InVariable"
	closure := func(name string) { f.Reason = name }
	closure("PassedToClosure")
	failure("No reason.", "Passed")
	failure("No reason.", constant)
	failure("No reason.", variable)
	failure("No reason.", kind+"Suffix")
	failure("No reason.", v1alpha1.CauseCrashLoop)
	failure("No reason.", reason.CrashLoop)
}
