openapi: 3.1.0
info:
  title: Palmforge
  summary: Synthetic palmprint datasets, and the models that make and use them.
  version: 0.1.0
paths:
  /v1/jobs/{job_id}:
    get:
      tags:
      - jobs
      summary: Get Job
      operationId: get_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/synthesis:
    post:
      tags:
      - jobs
      summary: Make a synthetic dataset
      operationId: submit_synthesis
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SynthesisSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/import:
    post:
      tags:
      - jobs
      summary: Import photos of hands or palm crops
      operationId: submit_import
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ImportSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/generator-training:
    post:
      tags:
      - jobs
      summary: Train a generator on real palms
      operationId: submit_generator_training
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GeneratorTrainingSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/recognizer-training:
    post:
      tags:
      - jobs
      summary: Train an ArcFace recogniser
      operationId: submit_recognizer_training
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RecognizerTrainingSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/evaluation:
    post:
      tags:
      - jobs
      summary: Score a recogniser
      operationId: submit_evaluation
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluationSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/report:
    post:
      tags:
      - jobs
      summary: Report on a dataset
      operationId: submit_report
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReportSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/study:
    post:
      tags:
      - jobs
      summary: Find out whether synthetic data helps
      operationId: submit_study
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StudySpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: List Jobs
      description: Newest first. Previews are listed only with `kind=preview`.
      operationId: list_jobs
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 100
          minimum: 1
          default: 20
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          description: The id that ended the page before.
          title: After
        description: The id that ended the page before.
      - name: kind
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          title: Kind
      - name: status
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
            type: string
          - type: 'null'
          title: Status
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Job_'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/{job_id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel Job
      operationId: cancel_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/{job_id}/retry:
    post:
      tags:
      - jobs
      summary: Retry Job
      description: Go on from the finished work of a failed or cancelled job.
      operationId: retry_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/{job_id}/work:
    delete:
      tags:
      - jobs
      summary: Delete Job Work
      description: Free the shards and checkpoint that a failed or cancelled job keeps for a retry.
      operationId: delete_job_work
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '204':
          description: Successful Response
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/{job_id}/files:
    get:
      tags:
      - jobs
      summary: List Job Files
      operationId: list_job_files
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_File_'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/jobs/{job_id}/files/{name}:
    get:
      tags:
      - jobs
      summary: Get Job File
      operationId: get_job_file
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          type: string
          title: Job Id
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
      responses:
        '200':
          description: The file.
          content:
            '*/*': {}
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '206':
          description: The range that was asked for.
          content:
            '*/*': {}
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '416':
          description: The range lies outside the file.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/previews:
    post:
      tags:
      - jobs
      summary: Preview
      description: Waits up to 20 seconds for a worker. `Palmforge-Seed` is the seed, which a job can use again.
      operationId: preview
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PreviewSpec'
      responses:
        '202':
          description: No worker made it in time. It will be the job's file `preview.png`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: The contact sheet, an identity a row.
          content:
            image/png: {}
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets:
    post:
      tags:
      - datasets
      summary: Register a dataset
      operationId: submit_dataset_registration
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DatasetRegistrationSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    get:
      tags:
      - datasets
      summary: List Datasets
      operationId: list_datasets
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 100
          minimum: 1
          default: 20
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          description: The id that ended the page before.
          title: After
        description: The id that ended the page before.
      - name: name
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: Only those of this name.
          title: Name
        description: Only those of this name.
      - name: registered_from
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          description: Only copies of the folder with this id.
          title: Registered From
        description: Only copies of the folder with this id.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Dataset_'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}:
    get:
      tags:
      - datasets
      summary: Get Dataset
      operationId: get_dataset
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    delete:
      tags:
      - datasets
      summary: Delete Dataset
      description: Removes its images, and the uploads that hold them. The answer names what still holds a trace.
      operationId: delete_dataset
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedDataset'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/shards:
    get:
      tags:
      - datasets
      summary: List Shards
      operationId: list_shards
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      - name: expires_in
        in: query
        required: false
        schema:
          type: integer
          maximum: 604800
          minimum: 1
          description: The URLs' life, in seconds.
          default: 86400
          title: Expires In
        description: The URLs' life, in seconds.
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
          default: 1000
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]*$
          - type: 'null'
          description: The name that ended the page before.
          title: After
        description: The name that ended the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Shard_'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/files/{name}:
    get:
      tags:
      - datasets
      summary: Get Dataset File
      description: '`manifest.json`, or any file that it names.'
      operationId: get_dataset_file
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
      responses:
        '200':
          description: The file.
          content:
            '*/*': {}
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '206':
          description: The range that was asked for.
          content:
            '*/*': {}
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '416':
          description: The range lies outside the file.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/archive:
    get:
      tags:
      - datasets
      summary: Get Dataset Archive
      description: The dataset's whole folder, as one tar.
      operationId: get_dataset_archive
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      responses:
        '200':
          description: The file.
          content:
            '*/*': {}
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '206':
          description: The range that was asked for.
          content:
            '*/*': {}
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '416':
          description: The range lies outside the file.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/archive/link:
    get:
      tags:
      - datasets
      summary: Get Dataset Archive Link
      description: A URL of the archive that needs no key.
      operationId: get_dataset_archive_link
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      - name: expires_in
        in: query
        required: false
        schema:
          type: integer
          maximum: 604800
          minimum: 1
          description: The URLs' life, in seconds.
          default: 86400
          title: Expires In
        description: The URLs' life, in seconds.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Link'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/preview:
    get:
      tags:
      - datasets
      summary: Get Dataset Preview
      description: The contact sheet of a synthetic dataset.
      operationId: get_dataset_preview
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      responses:
        '200':
          description: The file.
          content:
            '*/*': {}
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '206':
          description: The range that was asked for.
          content:
            '*/*': {}
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '416':
          description: The range lies outside the file.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/report:
    get:
      tags:
      - datasets
      summary: Get Dataset Report
      description: What its latest report job found.
      operationId: get_dataset_report
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                type: object
                additionalProperties: true
                title: Response Get Dataset Report
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/identities/{identity}:
    get:
      tags:
      - datasets
      summary: List Identity Images
      description: The images of one identity of a synthetic dataset.
      operationId: list_identity_images
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      - name: identity
        in: path
        required: true
        schema:
          type: integer
          title: Identity
      - name: expires_in
        in: query
        required: false
        schema:
          type: integer
          maximum: 604800
          minimum: 1
          description: The URLs' life, in seconds.
          default: 86400
          title: Expires In
        description: The URLs' life, in seconds.
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
          default: 1000
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 0
          - type: 'null'
          description: The sample that ended the page before.
          title: After
        description: The sample that ended the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_IdentityImage_'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/datasets/{dataset_id}/identities/{identity}/{sample}:
    get:
      tags:
      - datasets
      summary: Get Identity Image
      operationId: get_identity_image
      parameters:
      - name: dataset_id
        in: path
        required: true
        schema:
          type: string
          title: Dataset Id
      - name: identity
        in: path
        required: true
        schema:
          type: integer
          title: Identity
      - name: sample
        in: path
        required: true
        schema:
          type: integer
          title: Sample
      responses:
        '200':
          description: The image.
          content:
            image/jpeg: {}
            image/png: {}
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/models:
    post:
      tags:
      - models
      summary: Register a model
      operationId: submit_model_registration
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RegistrationSpec'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '400':
          description: The request cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: The project has too many unfinished jobs.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    get:
      tags:
      - models
      summary: List Models
      operationId: list_models
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 100
          minimum: 1
          default: 20
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          description: The id that ended the page before.
          title: After
        description: The id that ended the page before.
      - name: name
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: Only those of this name.
          title: Name
        description: Only those of this name.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Model_'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/models/{model_id}:
    get:
      tags:
      - models
      summary: Get Model
      operationId: get_model
      parameters:
      - name: model_id
        in: path
        required: true
        schema:
          type: string
          title: Model Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    delete:
      tags:
      - models
      summary: Delete Model
      operationId: delete_model
      parameters:
      - name: model_id
        in: path
        required: true
        schema:
          type: string
          title: Model Id
      responses:
        '204':
          description: Successful Response
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/models/{model_id}/files/{name}:
    get:
      tags:
      - models
      summary: Get Model File
      description: One of the model's `files`. Textures of real palms are never among them.
      operationId: get_model_file
      parameters:
      - name: model_id
        in: path
        required: true
        schema:
          type: string
          title: Model Id
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
      responses:
        '200':
          description: The file.
          content:
            '*/*': {}
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '206':
          description: The range that was asked for.
          content:
            '*/*': {}
        '410':
          description: The stored file is missing or damaged.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '416':
          description: The range lies outside the file.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/uploads:
    post:
      tags:
      - uploads
      summary: Create Upload
      description: The body is the zip or tar itself, not a form. A table of labels is sent as `text/csv`.
      operationId: create_upload
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
            pattern: ^[ -~]*$
          - type: 'null'
          description: A repeat of the request gets the first answer.
          title: Idempotency-Key
        description: A repeat of the request gets the first answer.
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Upload'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key: []
    get:
      tags:
      - uploads
      summary: List Uploads
      operationId: list_uploads
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 100
          minimum: 1
          default: 20
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          description: The id that ended the page before.
          title: After
        description: The id that ended the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Upload_'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /v1/uploads/{upload_id}:
    get:
      tags:
      - uploads
      summary: Get Upload
      operationId: get_upload
      parameters:
      - name: upload_id
        in: path
        required: true
        schema:
          type: string
          title: Upload Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Upload'
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
    delete:
      tags:
      - uploads
      summary: Delete Upload
      operationId: delete_upload
      parameters:
      - name: upload_id
        in: path
        required: true
        schema:
          type: string
          title: Upload Id
      responses:
        '204':
          description: Successful Response
        '401':
          description: The API key is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is known to fail; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: This project has no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It cannot be done in the present state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
  /healthz:
    get:
      tags:
      - operations
      summary: Healthz
      description: The process answers.
      operationId: healthz
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties:
                  type: string
                type: object
                title: Response Healthz
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security: []
  /readyz:
    get:
      tags:
      - operations
      summary: Readyz
      description: The ledger and the storage answer. Without the broker it still takes requests, as `degraded`.
      operationId: readyz
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties:
                  type: string
                type: object
                title: Response Readyz
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The ledger, storage or broker does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security: []
  /metrics:
    get:
      tags:
      - operations
      summary: Metrics
      operationId: metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
        '403':
          description: A foreign Host or Origin, a bad or expired signature, or a private dataset.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is over its limit.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security: []
components:
  schemas:
    Dataset:
      properties:
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        synthetic:
          type: boolean
          title: Synthetic
          description: False for imported photos.
        private:
          type: boolean
          title: Private
          description: It holds real palms, or pieces of them, and is never shown in a picture.
          default: false
        region:
          type: string
          enum:
          - roi
          - hand
          title: Region
        size:
          type: integer
          title: Size
          description: Side of the square images, in pixels.
        channels:
          type: integer
          enum:
          - 1
          - 3
          title: Channels
        image_format:
          type: string
          enum:
          - jpg
          - png
          title: Image Format
        identities:
          type: integer
          title: Identities
        samples:
          type: integer
          title: Samples
        unlabelled:
          type: integer
          title: Unlabelled
          description: Samples with no identity.
          default: 0
        terms:
          items:
            type: string
          type: array
          title: Terms
          default: []
        model:
          anyOf:
          - $ref: '#/components/schemas/ModelRef'
          - type: 'null'
          description: The generator that made it.
        window:
          anyOf:
          - type: integer
          - type: 'null'
          title: Window
          description: Identities that are shuffled together. If null, all are.
        id:
          type: string
          title: Id
        job:
          type: string
          title: Job
        spec:
          additionalProperties: true
          type: object
          title: Spec
          description: The input of the job that made it.
        created_at:
          type: string
          format: date-time
          title: Created At
        registered_from:
          anyOf:
          - type: string
          - type: 'null'
          title: Registered From
          description: The id in the folder that it was copied from.
        shards:
          type: integer
          title: Shards
        bytes:
          type: integer
          title: Bytes
      type: object
      required:
      - name
      - synthetic
      - private
      - region
      - size
      - channels
      - image_format
      - identities
      - samples
      - unlabelled
      - terms
      - model
      - window
      - id
      - job
      - spec
      - created_at
      - registered_from
      - shards
      - bytes
      title: Dataset
    DatasetPart:
      properties:
        dataset:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Dataset
          x-refers-to: dataset
        subset:
          anyOf:
          - $ref: '#/components/schemas/Subset'
          - type: 'null'
      additionalProperties: false
      type: object
      required:
      - dataset
      title: DatasetPart
    DatasetRegistrationSpec:
      properties:
        upload:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          title: Upload
          description: An uploaded zip or tar of the dataset's folder.
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
          description: A label for the dataset. By default, the one that it has.
      additionalProperties: false
      type: object
      required:
      - upload
      title: DatasetRegistrationSpec
      description: A dataset made in another project, or on another machine.
    DeletedDataset:
      properties:
        id:
          type: string
          title: Id
        models_holding_textures:
          items:
            type: string
          type: array
          title: Models Holding Textures
          description: Models that still hold textures of its palms. Delete them to remove those too.
        datasets_holding_pieces:
          items:
            type: string
          type: array
          title: Datasets Holding Pieces
          description: Datasets pieced together from its palms.
          default: []
        uploads_left:
          items:
            type: string
          type: array
          title: Uploads Left
          description: Uploads that made no dataset or model, and in which none of its photos was found.
          default: []
      type: object
      required:
      - id
      - models_holding_textures
      - datasets_holding_pieces
      - uploads_left
      title: DeletedDataset
    EffectStrengths:
      properties:
        pose:
          type: number
          maximum: 2.0
          minimum: 0.0
          title: Pose
          description: Turn, scale, shift and perspective.
          default: 0
        bend:
          type: number
          maximum: 2.0
          minimum: 0.0
          title: Bend
          description: The bending of skin.
          default: 0
        light:
          type: number
          maximum: 2.0
          minimum: 0.0
          title: Light
          description: Exposure, uneven light and tint.
          default: 0
        shadow:
          type: number
          maximum: 2.0
          minimum: 0.0
          title: Shadow
          description: Shadows and glare.
          default: 0
        blur:
          type: number
          maximum: 2.0
          minimum: 0.0
          title: Blur
          description: Defocus and motion.
          default: 0
        distance:
          type: number
          maximum: 2.0
          minimum: 0.0
          title: Distance
          description: The loss of resolution.
          default: 0
        noise:
          type: number
          maximum: 2.0
          minimum: 0.0
          title: Noise
          description: Dim light, with its noise and compression.
          default: 0
      additionalProperties: false
      type: object
      title: EffectStrengths
      description: 0 leaves an effect out, and 1 is the `phone` preset's.
    EvaluationSpec:
      properties:
        model:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Model
          description: A recogniser, or `compcode` for the classical matcher.
          x-refers-to: model
        dataset:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Dataset
          description: The palms to test on.
        datasets:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
              pattern: ^[^\x00-\x1f\x7f]+$
              x-refers-to: dataset
            - $ref: '#/components/schemas/DatasetPart'
          type: array
          maxItems: 20
          title: Datasets
          description: The palms to test on. Several are pooled.
          default: []
        probes:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
              pattern: ^[^\x00-\x1f\x7f]+$
              x-refers-to: dataset
            - $ref: '#/components/schemas/DatasetPart'
          type: array
          maxItems: 20
          title: Probes
          description: Compare these with the other datasets, which are enrolled, and not with each other.
          default: []
        subset:
          anyOf:
          - $ref: '#/components/schemas/Subset'
          - type: 'null'
        protocol:
          type: string
          enum:
          - cross-dataset
          - open-set-1:1
          - open-set-1:3
          - closed-set
          title: Protocol
          description: '`cross-dataset` tests on everyone; the others on their split''s test side.'
          default: cross-dataset
        fold:
          anyOf:
          - type: integer
            maximum: 4.0
            minimum: 0.0
          - type: 'null'
          title: Fold
          description: '`closed-set`: test on this fold alone, not on all five.'
        enrol:
          type: string
          enum:
          - all
          - random
          title: Enrol
          description: '`random` enrols one image of each palm, as the papers do, and probes with the rest.'
          default: all
        shake:
          type: boolean
          title: Shake
          description: Turn, scale and shift each crop, as a looser cropper would.
          default: false
        conditions:
          items:
            anyOf:
            - type: string
              enum:
              - kiosk
              - phone
            - $ref: '#/components/schemas/EffectStrengths'
            - type: string
              enum:
              - pose
              - bend
              - light
              - shadow
              - blur
              - distance
              - noise
          type: array
          maxItems: 16
          title: Conditions
          description: 'Score again under each simulated capture: a preset, an effect or strengths.'
          default: []
        by:
          items:
            type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          type: array
          maxItems: 8
          title: By
          description: Also score each value of these label columns, such as `hand` or `session`.
          default: []
        calibrate:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Calibrate
          description: Record the thresholds with the model. By default, if they rest on more people.
      additionalProperties: false
      type: object
      required:
      - model
      title: EvaluationSpec
      description: Verification and identification scores of a recogniser on labelled palms.
    File:
      properties:
        name:
          type: string
          title: Name
        bytes:
          type: integer
          title: Bytes
        sha256:
          type: string
          title: Sha256
      type: object
      required:
      - name
      - bytes
      - sha256
      title: File
    GeneratorTrainingSpec:
      properties:
        seed:
          type: integer
          maximum: 9007199254740991.0
          minimum: 0.0
          title: Seed
          description: Drawn at random when left out.
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
          description: A label for the model.
        preset:
          type: string
          enum:
          - standard
          - debug
          title: Preset
          description: '`debug` takes seconds and learns next to nothing.'
          default: standard
        steps:
          anyOf:
          - type: integer
            maximum: 10000000.0
            minimum: 1.0
          - type: 'null'
          title: Steps
        batch_size:
          anyOf:
          - type: integer
            maximum: 4096.0
            minimum: 2.0
          - type: 'null'
          title: Batch Size
          description: Over all GPUs.
        learning_rate:
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Learning Rate
        channels:
          anyOf:
          - type: integer
            enum:
            - 1
            - 3
          - type: 'null'
          title: Channels
          description: 1 for grey, 3 for colour.
        region:
          anyOf:
          - type: string
            enum:
            - roi
            - hand
          - type: 'null'
          title: Region
          description: Palm crops or whole hands.
        mixed_precision:
          type: boolean
          title: Mixed Precision
          description: bfloat16, where the hardware has it.
          default: true
        processes:
          anyOf:
          - type: integer
            maximum: 16.0
            minimum: 1.0
          - type: 'null'
          title: Processes
          description: Data-parallel processes. By default one for each GPU, or one on a CPU.
        checkpoint_seconds:
          type: number
          maximum: 3600.0
          minimum: 0.1
          title: Checkpoint Seconds
          description: The time between checkpoints.
          default: 60
        dataset:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Dataset
          description: An imported dataset.
        subset:
          anyOf:
          - $ref: '#/components/schemas/Subset'
          - type: 'null'
          description: The part of `dataset` to use.
        datasets:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
              pattern: ^[^\x00-\x1f\x7f]+$
              x-refers-to: dataset
            - $ref: '#/components/schemas/DatasetPart'
          type: array
          maxItems: 32
          title: Datasets
          description: Or several imports.
          default: []
        model:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: model
          - type: 'null'
          title: Model
          description: A generator to fine-tune, instead of starting afresh.
        method:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          title: Method
          description: '`diffusion` (the default), `canny2palm` or `rpg`.'
        recipe:
          anyOf:
          - type: string
            enum:
            - default
            - paper
          - type: 'null'
          title: Recipe
          description: Ours, the default, or the paper's.
        skin:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: model
          - type: 'null'
          title: Skin
          description: 'Default `rpg` and `canny2palm`: a `diffusion` model, instead of training one too.'
        size:
          anyOf:
          - type: integer
            enum:
            - 128
            - 256
          - type: 'null'
          title: Size
          description: Side of the images, in pixels.
        width:
          anyOf:
          - type: integer
            maximum: 128.0
            minimum: 4.0
          - type: 'null'
          title: Width
          description: '`paper` recipes: channels of the first layer. The papers use 64.'
        identity_weight:
          anyOf:
          - type: number
            maximum: 1000.0
            minimum: 0.0
          - type: 'null'
          title: Identity Weight
          description: '`rpg`, `paper` recipe: the weight of the identity loss, by default 5.'
        recognizer:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: model
          - type: 'null'
          title: Recognizer
          description: The identity loss's recogniser. By default one is trained on the same palms.
        keep_donors:
          type: boolean
          title: Keep Donors
          description: '`canny2palm`: keep real textures, privately, for `real` donors and backgrounds.'
          default: true
      additionalProperties: false
      type: object
      title: GeneratorTrainingSpec
      description: A generator, trained on real palms.
    IdentityImage:
      properties:
        sample:
          type: integer
          title: Sample
        url:
          type: string
          title: Url
          description: Signed. It needs no header.
      type: object
      required:
      - sample
      - url
      title: IdentityImage
    ImportSpec:
      properties:
        upload:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          title: Upload
          description: A zip or tar of photos, from `POST /v1/uploads`.
        kind:
          type: string
          enum:
          - hand
          - roi
          title: Kind
          description: Photos of whole hands, or ready palm crops.
        size:
          type: integer
          maximum: 1024.0
          minimum: 32.0
          title: Size
          description: Side of the stored palm region, in pixels.
          default: 128
        frame_size:
          type: integer
          maximum: 1024.0
          minimum: 32.0
          title: Frame Size
          description: Side of the stored whole-hand frame, for `hand`.
          default: 256
        folders:
          type: string
          enum:
          - auto
          - first
          - last
          - all
          - none
          title: Folders
          description: With no labels table, which of a photo's folders name its identity. `auto` takes the one
            level that there is, and refuses to guess among several.
          default: auto
        pattern:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Pattern
          description: Reads labels from the end of each path, as in `{subject}_{session}_{hand}_*.jpg`. `{identity}`
            names a palm; so does `{subject}`, with `{hand}` if there is one.
        per_palm:
          anyOf:
          - type: integer
            maximum: 100000.0
            minimum: 1.0
          - type: 'null'
          title: Per Palm
          description: In each folder, every this many photos, in the order of their names, are one palm.
        table:
          anyOf:
          - type: string
            maxLength: 1000
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Table
          description: The path of the labels table, where the source has several, or `none` to use none.
        labels:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          title: Labels
          description: A labels table as an upload of its own, used in place of any in the source.
        trust_labels:
          type: boolean
          title: Trust Labels
          description: 'The labels are right: do not check them against the pixels.'
          default: false
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
        terms:
          items:
            type: string
            maxLength: 1000
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          type: array
          maxItems: 20
          title: Terms
          description: Terms of use, which its models inherit.
          default: []
        collection:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f/]+$
          - type: 'null'
          title: Collection
          description: Imports of one collection share their labels. By default, a new one.
      additionalProperties: false
      type: object
      required:
      - upload
      - kind
      title: ImportSpec
    Job:
      properties:
        id:
          type: string
          title: Id
        kind:
          type: string
          title: Kind
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          title: Status
        input:
          additionalProperties: true
          type: object
          title: Input
          description: The spec, with its defaults and seed filled in.
        progress:
          $ref: '#/components/schemas/Progress'
        output:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Output
          description: '`dataset` or `model` (an id), and scores.'
        error:
          anyOf:
          - $ref: '#/components/schemas/JobError'
          - type: 'null'
        notice:
          anyOf:
          - type: string
          - type: 'null'
          title: Notice
          description: Why an unfinished job is not moving.
        created_at:
          type: string
          format: date-time
          title: Created At
        started_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Started At
        completed_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Completed At
      type: object
      required:
      - id
      - kind
      - status
      - input
      - progress
      - output
      - error
      - notice
      - created_at
      - started_at
      - completed_at
      title: Job
    JobError:
      properties:
        code:
          type: string
          title: Code
        message:
          type: string
          title: Message
      type: object
      required:
      - code
      - message
      title: JobError
    Link:
      properties:
        url:
          type: string
          title: Url
          description: Signed. It needs no header and supports Range.
        bytes:
          type: integer
          title: Bytes
        expires_at:
          type: string
          format: date-time
          title: Expires At
      type: object
      required:
      - url
      - bytes
      - expires_at
      title: Link
    Model:
      properties:
        id:
          type: string
          title: Id
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        kind:
          type: string
          enum:
          - generator
          - recognizer
          title: Kind
        starter:
          type: boolean
          title: Starter
          description: Ships with Palmforge, and cannot be deleted.
          default: false
        digest:
          type: string
          title: Digest
          description: SHA-256 of its ONNX file.
        card:
          additionalProperties: true
          type: object
          title: Card
        terms:
          items:
            type: string
          type: array
          title: Terms
        holds_real_textures:
          type: boolean
          title: Holds Real Textures
        files:
          items:
            $ref: '#/components/schemas/File'
          type: array
          title: Files
          description: What can be downloaded.
        datasets:
          items:
            type: string
          type: array
          title: Datasets
          description: What it was trained on.
          default: []
        job:
          anyOf:
          - type: string
          - type: 'null'
          title: Job
        created_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Created At
      type: object
      required:
      - id
      - name
      - kind
      - starter
      - digest
      - card
      - terms
      - holds_real_textures
      - files
      - datasets
      - job
      - created_at
      title: Model
    ModelRef:
      properties:
        id:
          type: string
          title: Id
        digest:
          type: string
          title: Digest
          description: SHA-256 of the model's ONNX file.
      type: object
      required:
      - id
      - digest
      title: ModelRef
    Page_Dataset_:
      properties:
        data:
          items:
            $ref: '#/components/schemas/Dataset'
          type: array
          title: Data
        has_more:
          type: boolean
          title: Has More
      type: object
      required:
      - data
      - has_more
      title: Page[Dataset]
    Page_File_:
      properties:
        data:
          items:
            $ref: '#/components/schemas/File'
          type: array
          title: Data
        has_more:
          type: boolean
          title: Has More
      type: object
      required:
      - data
      - has_more
      title: Page[File]
    Page_IdentityImage_:
      properties:
        data:
          items:
            $ref: '#/components/schemas/IdentityImage'
          type: array
          title: Data
        has_more:
          type: boolean
          title: Has More
      type: object
      required:
      - data
      - has_more
      title: Page[IdentityImage]
    Page_Job_:
      properties:
        data:
          items:
            $ref: '#/components/schemas/Job'
          type: array
          title: Data
        has_more:
          type: boolean
          title: Has More
      type: object
      required:
      - data
      - has_more
      title: Page[Job]
    Page_Model_:
      properties:
        data:
          items:
            $ref: '#/components/schemas/Model'
          type: array
          title: Data
        has_more:
          type: boolean
          title: Has More
      type: object
      required:
      - data
      - has_more
      title: Page[Model]
    Page_Shard_:
      properties:
        data:
          items:
            $ref: '#/components/schemas/Shard'
          type: array
          title: Data
        has_more:
          type: boolean
          title: Has More
      type: object
      required:
      - data
      - has_more
      title: Page[Shard]
    Page_Upload_:
      properties:
        data:
          items:
            $ref: '#/components/schemas/Upload'
          type: array
          title: Data
        has_more:
          type: boolean
          title: Has More
      type: object
      required:
      - data
      - has_more
      title: Page[Upload]
    PreviewSpec:
      properties:
        seed:
          type: integer
          maximum: 9007199254740991.0
          minimum: 0.0
          title: Seed
          description: Drawn at random when left out.
        method:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          title: Method
          description: '`diffusion`, `canny2palm`, `rpg` or `bezier`.'
          default: diffusion
        identities:
          type: integer
          maximum: 10000000.0
          minimum: 1.0
          title: Identities
          default: 6
        samples_per_identity:
          type: integer
          maximum: 10000.0
          minimum: 1.0
          title: Samples Per Identity
          default: 6
        model:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: model
          - type: 'null'
          title: Model
          description: A generator. By default, the method's starter.
        variation:
          anyOf:
          - type: string
            enum:
            - kiosk
            - phone
          - $ref: '#/components/schemas/EffectStrengths'
          title: Variation
          description: 'How captures of one palm differ: `kiosk`, `phone`, or each effect''s strength.'
          default: kiosk
        extend:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Extend
          description: A synthetic dataset of fewer identities, whose settings and shards are taken over.
        shard_size:
          anyOf:
          - type: integer
            maximum: 100000.0
            minimum: 1.0
          - type: 'null'
          title: Shard Size
          description: Samples a shard. By default 1,000 to 10,000, by the samples an identity.
        image_format:
          type: string
          enum:
          - jpg
          - png
          title: Image Format
          default: jpg
        options:
          additionalProperties: true
          type: object
          title: Options
          description: The method's own options.
          default: {}
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
          description: A label for the dataset.
      additionalProperties: false
      type: object
      title: PreviewSpec
      description: A synthesis spec whose counts may be left out. The sheet shows its first identities and samples.
      examples:
      - identities: 10
        method: canny2palm
        samples_per_identity: 5
    Progress:
      properties:
        total:
          type: integer
          title: Total
        completed:
          type: integer
          title: Completed
        rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Rate
          description: Units a second.
        eta_seconds:
          anyOf:
          - type: number
          - type: 'null'
          title: Eta Seconds
        details:
          additionalProperties: true
          type: object
          title: Details
          description: 'Depends on the kind: a stage, loss curves, file names.'
          default: {}
      type: object
      required:
      - total
      - completed
      - rate
      - eta_seconds
      - details
      title: Progress
    RecognizerTrainingSpec:
      properties:
        seed:
          type: integer
          maximum: 9007199254740991.0
          minimum: 0.0
          title: Seed
          description: Drawn at random when left out.
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
          description: A label for the model.
        preset:
          type: string
          enum:
          - standard
          - debug
          - rpg-paper
          - canny2palm-paper
          title: Preset
          description: '`debug` takes seconds. The others are each paper''s network and schedule.'
          default: standard
        steps:
          anyOf:
          - type: integer
            maximum: 10000000.0
            minimum: 1.0
          - type: 'null'
          title: Steps
        batch_size:
          anyOf:
          - type: integer
            maximum: 4096.0
            minimum: 2.0
          - type: 'null'
          title: Batch Size
          description: Over all GPUs.
        learning_rate:
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Learning Rate
        channels:
          anyOf:
          - type: integer
            enum:
            - 1
            - 3
          - type: 'null'
          title: Channels
          description: 1 for grey, 3 for colour.
        region:
          anyOf:
          - type: string
            enum:
            - roi
            - hand
          - type: 'null'
          title: Region
          description: Palm crops or whole hands.
        mixed_precision:
          type: boolean
          title: Mixed Precision
          description: bfloat16, where the hardware has it.
          default: true
        processes:
          anyOf:
          - type: integer
            maximum: 16.0
            minimum: 1.0
          - type: 'null'
          title: Processes
          description: Data-parallel processes. By default one for each GPU, or one on a CPU.
        checkpoint_seconds:
          type: number
          maximum: 3600.0
          minimum: 0.1
          title: Checkpoint Seconds
          description: The time between checkpoints.
          default: 60
        datasets:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
              pattern: ^[^\x00-\x1f\x7f]+$
              x-refers-to: dataset
            - $ref: '#/components/schemas/DatasetPart'
          type: array
          maxItems: 32
          minItems: 1
          title: Datasets
        model:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: model
          - type: 'null'
          title: Model
          description: A recogniser to fine-tune, instead of starting from scratch.
        backbone:
          anyOf:
          - type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          - type: 'null'
          title: Backbone
          description: The network. By default `aligned`, or that of `model`.
        augmentation:
          anyOf:
          - type: string
            enum:
            - kiosk
            - phone
          - $ref: '#/components/schemas/EffectStrengths'
          - type: 'null'
          title: Augmentation
          description: 'How images are captured again: `phone` (the default), `kiosk` or strengths.'
        size:
          anyOf:
          - type: integer
            enum:
            - 64
            - 112
            - 128
            - 224
            - 256
          - type: 'null'
          title: Size
          description: Side of the input, by default 128.
        margin:
          anyOf:
          - type: number
            maximum: 1.0
            minimum: 0.0
          - type: 'null'
          title: Margin
          description: ArcFace's angular margin.
        scale:
          anyOf:
          - type: number
            maximum: 256.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Scale
          description: ArcFace's scale.
        real_share:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Real Share
          description: The real share of each batch, in a mix. By default it follows their sizes.
        border_cutout:
          anyOf:
          - type: number
            maximum: 1.0
            minimum: 0.0
          - type: 'null'
          title: Border Cutout
          description: The share of images that lose up to a quarter from each border.
        whiten_on_real:
          type: boolean
          title: Whiten On Real
          description: Better with no synthetic data, but the model then shows which real palms it saw.
          default: false
      additionalProperties: false
      type: object
      required:
      - datasets
      title: RecognizerTrainingSpec
      description: An ArcFace recogniser, trained on any mix of real and synthetic datasets.
    RegistrationSpec:
      properties:
        upload:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          title: Upload
          description: An uploaded zip or tar that holds `model.json` and `model.onnx`.
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
          description: A label for the model.
      additionalProperties: false
      type: object
      required:
      - upload
      title: RegistrationSpec
      description: A model trained elsewhere.
    ReportSpec:
      properties:
        dataset:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Dataset
          description: The dataset to judge.
        datasets:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
              pattern: ^[^\x00-\x1f\x7f]+$
              x-refers-to: dataset
            - $ref: '#/components/schemas/DatasetPart'
          type: array
          maxItems: 20
          title: Datasets
          description: Several, to judge as one.
          default: []
        model:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Model
          description: The recogniser that judges likeness.
          default: starter-recognizer
          x-refers-to: model
        reference:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Reference
          description: Real palms to compare with.
        references:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
              pattern: ^[^\x00-\x1f\x7f]+$
              x-refers-to: dataset
            - $ref: '#/components/schemas/DatasetPart'
          type: array
          maxItems: 20
          title: References
          description: Real palms to compare with. By default, the figures that ship with the starter.
          default: []
        reference_subset:
          anyOf:
          - $ref: '#/components/schemas/Subset'
          - type: 'null'
        training_dataset:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Training Dataset
          description: The generator's real training palms.
        training_datasets:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
              pattern: ^[^\x00-\x1f\x7f]+$
              x-refers-to: dataset
            - $ref: '#/components/schemas/DatasetPart'
          type: array
          maxItems: 20
          title: Training Datasets
          description: The generator's real training palms, for leakage. By default, from its record.
          default: []
      additionalProperties: false
      type: object
      title: ReportSpec
      description: 'A verdict on a dataset: how distinct, consistent, varied and realistic it is, and what it leaks.'
    Shard:
      properties:
        name:
          type: string
          title: Name
        bytes:
          type: integer
          title: Bytes
        sha256:
          type: string
          title: Sha256
        samples:
          type: integer
          title: Samples
        url:
          type: string
          title: Url
          description: Signed. It needs no header and supports Range.
        expires_at:
          type: string
          format: date-time
          title: Expires At
      type: object
      required:
      - name
      - bytes
      - sha256
      - samples
      - url
      - expires_at
      title: Shard
    StudySpec:
      properties:
        seed:
          type: integer
          maximum: 9007199254740991.0
          minimum: 0.0
          title: Seed
          description: Drawn at random when left out.
        dataset:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Dataset
          description: An import of labelled palms.
        datasets:
          items:
            type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          type: array
          maxItems: 20
          title: Datasets
          description: Imports of labelled palms.
          default: []
        test_datasets:
          items:
            type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          type: array
          maxItems: 20
          title: Test Datasets
          description: Imports of other people to test on. By default half are held back.
          default: []
        minutes:
          anyOf:
          - type: number
            maximum: 1440.0
            minimum: 1.0
          - type: 'null'
          title: Minutes
          description: The time to spend, by default 30. Queueing does not count.
        generator:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: model
          - type: 'null'
          title: Generator
          description: A generator of any method, such as `starter-diffusion`, whose terms the model then inherits.
            By default a `diffusion` model is trained on the palms.
        condition:
          anyOf:
          - type: string
            enum:
            - kiosk
            - phone
          - $ref: '#/components/schemas/EffectStrengths'
          - type: string
            enum:
            - pose
            - bend
            - light
            - shadow
            - blur
            - distance
            - noise
          title: Condition
          description: The simulated capture under which models are compared.
          default: phone
        preset:
          type: string
          enum:
          - standard
          - debug
          title: Preset
          description: '`debug` goes through every stage, and learns next to nothing.'
          default: standard
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
          description: A label for the best recogniser.
      additionalProperties: false
      type: object
      title: StudySpec
      description: Does synthetic data help on these palms, and how much should be made? It keeps the best recogniser.
    Subset:
      properties:
        protocol:
          anyOf:
          - type: string
            enum:
            - open-set-1:1
            - open-set-1:3
            - closed-set
          - type: 'null'
          title: Protocol
          description: One side of this evaluation protocol's split.
        part:
          type: string
          enum:
          - train
          - test
          title: Part
          description: Which side of the split.
          default: train
        fold:
          anyOf:
          - type: integer
            maximum: 4.0
            minimum: 0.0
          - type: 'null'
          title: Fold
          description: The fold that `closed-set` tests on.
        share:
          anyOf:
          - type: number
            maximum: 1.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Share
          description: This share of the people.
        identities:
          anyOf:
          - type: integer
            maximum: 100000000.0
            minimum: 1.0
          - type: 'null'
          title: Identities
          description: The identities numbered below this.
        samples_per_identity:
          anyOf:
          - type: integer
            maximum: 100000000.0
            minimum: 1.0
          - type: 'null'
          title: Samples Per Identity
          description: Each identity's first samples.
      additionalProperties: false
      type: object
      title: Subset
      description: A part of a dataset. Every field that is given narrows it.
    SynthesisSpec:
      properties:
        seed:
          type: integer
          maximum: 9007199254740991.0
          minimum: 0.0
          title: Seed
          description: Drawn at random when left out.
        method:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$
          title: Method
          description: '`diffusion`, `canny2palm`, `rpg` or `bezier`.'
          default: diffusion
        identities:
          type: integer
          maximum: 10000000.0
          minimum: 1.0
          title: Identities
        samples_per_identity:
          type: integer
          maximum: 10000.0
          minimum: 1.0
          title: Samples Per Identity
        model:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: model
          - type: 'null'
          title: Model
          description: A generator. By default, the method's starter.
        variation:
          anyOf:
          - type: string
            enum:
            - kiosk
            - phone
          - $ref: '#/components/schemas/EffectStrengths'
          title: Variation
          description: 'How captures of one palm differ: `kiosk`, `phone`, or each effect''s strength.'
          default: kiosk
        extend:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            x-refers-to: dataset
          - type: 'null'
          title: Extend
          description: A synthetic dataset of fewer identities, whose settings and shards are taken over.
        shard_size:
          anyOf:
          - type: integer
            maximum: 100000.0
            minimum: 1.0
          - type: 'null'
          title: Shard Size
          description: Samples a shard. By default 1,000 to 10,000, by the samples an identity.
        image_format:
          type: string
          enum:
          - jpg
          - png
          title: Image Format
          default: jpg
        options:
          additionalProperties: true
          type: object
          title: Options
          description: The method's own options.
          default: {}
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Name
          description: A label for the dataset.
      additionalProperties: false
      type: object
      required:
      - identities
      - samples_per_identity
      title: SynthesisSpec
      description: A labelled dataset of synthetic palms.
      examples:
      - identities: 10
        method: canny2palm
        samples_per_identity: 5
    Upload:
      properties:
        id:
          type: string
          title: Id
        bytes:
          type: integer
          title: Bytes
        sha256:
          anyOf:
          - type: string
          - type: 'null'
          title: Sha256
        created_at:
          type: string
          format: date-time
          title: Created At
      type: object
      required:
      - id
      - bytes
      - sha256
      - created_at
      title: Upload
    Problem:
      description: RFC 9457 problem details.
      properties:
        type:
          default: about:blank
          title: Type
          type: string
        title:
          title: Title
          type: string
        status:
          title: Status
          type: integer
        detail:
          title: Detail
          type: string
        code:
          description: A stable name for the cause.
          title: Code
          type: string
      required:
      - type
      - title
      - status
      - detail
      - code
      title: Problem
      type: object
  securitySchemes:
    key:
      type: http
      scheme: bearer
