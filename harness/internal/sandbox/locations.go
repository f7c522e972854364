package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// systemPaths contain the operating system's programs, libraries and configuration.
var systemPaths = []string{
	"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/usr", "/etc", "/opt", "/proc", "/sys",
	"/nix/store", "/gnu/store", "/snap", "/var/lib/dpkg", "/var/lib/snapd/snap", "/var/cache/fontconfig",
	"/run/systemd/resolve", "/run/current-system", "/home/linuxbrew",
	// These may be links to files elsewhere.
	"/etc/resolv.conf", "/etc/hosts", "/etc/localtime",
	// Not all of /dev: root could read every file through a disk's device.
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/dri", "/dev/kfd", "/dev/ptmx",
}

// systemCredentialPaths are the exceptions to systemPaths that only root could otherwise read.
var systemCredentialPaths = []string{"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private", "/etc/kubernetes"}

// A toolchain is an installation in the user's home directory that programs on PATH depend on.
type toolchain struct {
	// directory is relative to the home directory.
	directory string
	// variable, if set, overrides directory, and locates it for a process with a private home.
	variable string
}

var toolchains = []toolchain{
	{".pyenv", "PYENV_ROOT"}, {".rbenv", "RBENV_ROOT"}, {".rustup", "RUSTUP_HOME"}, {".volta", "VOLTA_HOME"},
	{".asdf", "ASDF_DATA_DIR"}, {".local/share/mise", "MISE_DATA_DIR"}, {".nvm", "NVM_DIR"}, {".elan", "ELAN_HOME"},
	{".local/share/uv/python", "UV_PYTHON_INSTALL_DIR"},
	{".local/bin", ""}, {".local/lib", ""}, {".local/pipx", ""}, {".local/share/pipx", ""}, {".local/share/uv/tools", ""},
	{".local/share/pnpm", ""}, {".local/share/fnm", ""}, {".local/share/claude", ""}, {".sdkman/candidates", ""},
	{"go/pkg/mod", ""}, {"sdk", ""},
}

// installationVariables name further directories with programs or libraries.
var installationVariables = []string{"GOROOT", "GOMODCACHE", "JAVA_HOME", "CONDA_PREFIX", "VIRTUAL_ENV", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}

// getCredentialNamePattern matches the files and directories that no command may read, wherever they are.
var getCredentialNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\.env([._-].*)?|.+\.env|\.envrc|\.(aws|azure|ssh|gnupg|kube|docker|config|claude|codex|gemini|git)|` +
		`\.(netrc|npmrc|pypirc|git-credentials|claude\.json)|credentials(\.toml|\.json)?)$`)
})

// workspaceNamePattern matches the temporary directories of trials.
var workspaceNamePattern = regexp.MustCompile(`^evalrun-\d+$`)

func (t toolchain) resolveDirectory(home string) string {
	return cmp.Or(os.Getenv(t.variable), filepath.Join(home, filepath.FromSlash(t.directory)))
}

// listToolchainVariables returns the assignments with which version managers
// and package caches in the user's home directory work under a private one.
func listToolchainVariables() []string {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	var assignments []string
	for _, toolchain := range toolchains {
		if directory := toolchain.resolveDirectory(home); toolchain.variable != "" && exists(directory) {
			assignments = append(assignments, toolchain.variable+"="+directory)
		}
	}
	if exists(filepath.Join(home, ".local", "lib")) {
		assignments = append(assignments, "PYTHONUSERBASE="+filepath.Join(home, ".local"))
	}
	// The go command must write to its module cache, but can read another one as a proxy.
	downloadCache := filepath.Join(cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(home, "go", "pkg", "mod")), "cache", "download")
	proxies := cmp.Or(os.Getenv("GOPROXY"), "https://proxy.golang.org,direct")
	if strings.Contains(proxies, "@") {
		proxies = "off" // the URL has a password
	}
	if exists(downloadCache) {
		assignments = append(assignments, "GOPROXY=file:///"+strings.TrimPrefix(filepath.ToSlash(downloadCache), "/")+","+proxies)
	}
	return assignments
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
