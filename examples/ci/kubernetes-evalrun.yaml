# Runs an eval suite in four pods. The image holds evalrun, and the suite in /src.
# Both jobs mount a ReadWriteMany claim named evals-results, which starts empty.
#
#   kubectl apply -f kubernetes-evalrun.yaml
#   kubectl wait --for=condition=complete --timeout=4h job/evals-shards
#   kubectl patch job/evals-merge -p '{"spec":{"suspend":false}}'
apiVersion: batch/v1
kind: Job
metadata:
  name: evals-shards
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
              # A pod that is restarted resumes, and pays for no trial twice.
              # Exit codes 1 and 3 mean failed and errored trials. The verdict is the merge job's to give.
              evalrun run --resume --shard "$shard/4" --out "/results/shard-$shard" evals/suite.yaml || case $? in 1 | 3) ;; *) exit 2 ;; esac
          envFrom:
            - secretRef: {name: model-keys}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: evals-results}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: evals-merge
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
            - evalrun merge --out /results/merged /results/shard-*
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: evals-results}
