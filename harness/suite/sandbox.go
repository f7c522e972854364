package suite

// A Sandbox confines the commands of trials. In YAML, a scalar is its mode.
type Sandbox struct {
	Mode  SandboxMode `yaml:"mode,omitempty" json:"mode,omitempty" jsonschema:"The default, auto, uses the image if there is one and otherwise Landlock. With none, commands run with your permissions."`
	Image string      `yaml:"image,omitempty" json:"image,omitempty" jsonschema:"A local Docker or Podman image in which commands run."`
	Read  []string    `yaml:"read,omitempty" json:"read,omitempty" jsonschema:"Further files and directories that commands may read."`
	Write []string    `yaml:"write,omitempty" json:"write,omitempty" jsonschema:"Further files and directories that commands may write, such as a build cache."`
}

// SandboxMode turns the [Sandbox] on or off.
type SandboxMode string

// The sandbox modes.
const (
	AutoSandbox SandboxMode = "auto"
	NoSandbox   SandboxMode = "none"
)

func (c *validator) checkSandbox(key Key, sandbox Sandbox) {
	if sandbox.Mode != "" {
		checkEnum(c, key.Dot("mode"), sandbox.Mode, AutoSandbox, NoSandbox)
	}
	if sandbox.Mode == NoSandbox {
		sandbox.Mode = ""
		c.rejectKeys(key.Dot, "the mode none", listSetKeys(sandbox))
	}
}
