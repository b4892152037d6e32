package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/engine"
)

// policyOutput says where a command that writes a policy puts it.
type policyOutput struct {
	// path is empty or "-" for standard output.
	path  string
	force bool
}

func (o *policyOutput) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write the policy to this `file` (default: standard output)")
	o.addForce(cmd)
}

func (o *policyOutput) addForce(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
}

// deliver writes a policy that loads, and then its notes and warnings.
func (o *policyOutput) deliver(cmd *cobra.Command, text []byte, notes []string) error {
	toFile := o.path != "" && o.path != "-"
	name := "output"
	if toFile {
		name = o.path
	}
	policy, err := engine.ParsePolicy(name, text)
	if err != nil {
		return errors.New("nothing was written, as the policy would not load:\n" + err.Error())
	}
	if toFile {
		err = o.writeFile(text)
	} else {
		_, err = cmd.OutOrStdout().Write(text)
	}
	if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
	for _, warning := range policy.Warnings() {
		fmt.Fprintln(cmd.ErrOrStderr(), warning)
	}
	if toFile {
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s.\n", o.path)
	}
	return nil
}

func (o *policyOutput) writeFile(text []byte) error {
	ifPresent := os.O_EXCL
	if o.force {
		ifPresent = os.O_TRUNC
	}
	file, err := os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|ifPresent, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file, or replace it with --force", o.path)
	}
	if err == nil {
		_, err = file.Write(text)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write the policy: %w", err)
	}
	return nil
}
