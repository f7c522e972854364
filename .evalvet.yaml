# The example pull request is faulty on purpose.
exclude: [examples/pull-request]

mutate:
  exclude:
    - examples
    - internal/bench # it only runs under make bench
    # Landlock does not stop a mutant in these from changing the modes of other files or filling
    # the disk. Without Landlock, one could kill other processes through a function value.
    - harness/internal/sandbox
    - harness/internal/workspace
    - internal/mutate/layout.go
    - internal/mutate/sandbox
    - internal/process
    # A mutant here could fall back to the AWS default chain, which leaves the machine.
    - harness/provider/bedrock
