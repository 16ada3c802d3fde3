# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: questions.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: sluiceway.dev
  names:
    kind: Question
    listKind: QuestionList
    plural: questions
    singular: question
    shortNames: []
  scope: Namespaced
  conversion:
    strategy: None
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: What a `sluiceway` command asks the operator. The operator replies in its status, and then deletes it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The question.
            type: object
            properties:
              user:
                description: Who asks. A policy refuses any other than the user who creates the Question.
                type: object
                properties:
                  username:
                    description: The user's name.
                    type: string
                  uid:
                    description: The user's UID.
                    type: string
                  groups:
                    description: The user's groups.
                    type: array
                    items:
                      type: string
                  extra:
                    description: What else the authenticator says of the user.
                    type: object
                    additionalProperties:
                      type: array
                      items:
                        type: string
                required:
                - username
              asks:
                description: What they ask.
                type: object
                properties:
                  topic:
                    description: What is asked for.
                    type: string
                    enum:
                    - Explanation
                    - History
                    - Proposal
                    - Queues
                    - Usage
                    - Workloads
                  kind:
                    description: 'For an Explanation: the job''s kind, as it was typed.'
                    type: string
                    maxLength: 1024
                  name:
                    description: 'For an Explanation: the name of the job or Workload.'
                    type: string
                    maxLength: 1024
                  proposal:
                    description: 'For a Proposal: the jobs, as JSON.'
                    type: string
                    maxLength: 900000
                  queue:
                    description: 'For Workloads: only those of this queue.'
                    type: string
                    maxLength: 1024
                  finished:
                    description: 'For Workloads: also those that have finished.'
                    type: boolean
                  allNamespaces:
                    description: 'For Workloads and Queues: of all that the user may read.'
                    type: boolean
                  history:
                    description: 'For History: what is asked, as JSON.'
                    type: string
                    maxLength: 900000
                  estimate:
                    description: Work out when jobs will start.
                    type: boolean
                required:
                - topic
              replyKey:
                description: The X25519 public key that the reply is encrypted to, in base64.
                type: string
                maxLength: 44
            required:
            - user
            - asks
            - replyKey
          status:
            description: The reply.
            type: object
            properties:
              code:
                description: As in HTTP. 102 while the operator works, and 200 for an answer.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              parts:
                description: In how many versions of this status the reply comes.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              index:
                description: Which of them this is, from 0.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              data:
                description: That part of the compressed and encrypted reply, in base64.
                type: string
        required:
        - spec
