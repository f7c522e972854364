# Mutates a module in four pods. The image holds Go, git, evalvet, and the checkout in /src.
# Both jobs mount a ReadWriteMany claim named mutate-results, which starts empty.
#
#   kubectl apply -f kubernetes-mutate.yaml
#   kubectl wait --for=condition=complete --timeout=4h job/mutate-shards
#   kubectl patch job/mutate-merge -p '{"spec":{"suspend":false}}'
apiVersion: batch/v1
kind: Job
metadata:
  name: mutate-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: example.invalid/your-project:commit
          workingDir: /src
          command: [sh, -c]
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              # Exit code 1 means survivors, which a retry would not change.
              evalvet mutate --all --min-score 80 --shard "$shard/4" --json "/results/shard-$shard.json" || [ $? -eq 1 ]
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: mutate-results}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: mutate-merge
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: example.invalid/your-project:commit
          workingDir: /src
          command: [sh, -c]
          args:
            - evalvet merge --html /results/mutants.html /results/shard-*.json
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: mutate-results}
