//go:build linux && !amd64 && !arm64

package process

// auditArchitecture is zero where the system calls have not been listed.
const auditArchitecture = 0

func listLegacyMetadataCalls() map[int32]metadataCall { return nil }
