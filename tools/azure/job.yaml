# Loads a folder of blobs with four pods, a shard each, as a workload identity. A pod that fails is started
# again and resumes. This example has not been run in Azure or on any cluster.
#
# The image is Debian with ca-certificates, on which tools/azure/start-task has been run.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: parbcp
  annotations:
    azure.workload.identity/client-id: CLIENT-ID-OF-THE-IDENTITY
---
apiVersion: batch/v1
kind: Job
metadata:
  name: load-transactions
spec:
  completionMode: Indexed
  completions: 4 # the N of --shard
  parallelism: 4
  backoffLimit: 12
  podFailurePolicy:
    rules:
      # A wrong command would be wrong again.
      - action: FailJob
        onExitCodes: { containerName: parbcp, operator: In, values: [2] }
  template:
    metadata:
      labels:
        azure.workload.identity/use: "true"
    spec:
      serviceAccountName: parbcp
      restartPolicy: Never
      securityContext: { runAsNonRoot: true, runAsUser: 65534 }
      containers:
        - name: parbcp
          image: REGISTRY/parbcp:VERSION
          command: [/usr/local/bin/parbcp]
          args:
            - load
            - FINANCE.TRANSACTIONS
            - https://ACCOUNT.blob.core.usgovcloudapi.net/exports/transactions/
            - --server=INSTANCE.ZONE.database.usgovcloudapi.net
            - --database=warehouse
            - --entra
            - --shard=$(SHARD)/4
            - --memory=1G
            - --rejects-ok
            - --error-file=https://ACCOUNT.blob.core.usgovcloudapi.net/exports/rejects/transactions/
            - --report=https://ACCOUNT.blob.core.usgovcloudapi.net/exports/reports/shard-$(SHARD).json
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            requests: { cpu: "1", memory: 1536Mi }
            limits: { memory: 1536Mi }
