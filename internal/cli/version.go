package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	opaversion "github.com/open-policy-agent/opa/v1/version"
	"github.com/spf13/cobra"
)

// version is empty unless the build named one.
var version string

type versionInfo struct {
	Version  string `json:"version"`
	OPA      string `json:"opa"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func currentVersion() versionInfo {
	module := ""
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "(devel)" {
		module = build.Main.Version
	}
	return versionInfo{cmp.Or(version, module, "devel"), opaversion.Version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
}

func (v versionInfo) String() string {
	return fmt.Sprintf("regent %s (OPA %s, %s, %s)", v.Version, v.OPA, v.Go, v.Platform)
}

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return show(cmd, currentVersion()) },
	}
	addJSONFlag(cmd)
	return cmd
}
