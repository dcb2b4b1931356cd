AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Subsentry warns on Telegram before a trial ends or a subscription renews.

# The bot token and the webhook secret are SSM SecureStrings, /<stack name>/bot-token and /<stack name>/webhook-secret.
# CloudFormation can neither create those nor activate an SES rule set, so `subsentry deploy` does.

Parameters:
  MailDomain:
    Type: String
    Default: ""
    AllowedPattern: "^$|^([a-z0-9-]+\\.)+[a-z0-9-]{2,}$"
    Description: A subdomain that receives forwarded mail. Leave it empty for trials and uploads only.
  CreateMailIdentity:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: false if the domain is an SES identity in this region already.
  ExistingRuleSet:
    Type: String
    Default: ""
    Description: An SES rule set to add the rule to. Leave it empty to create one.
  AlarmEmail:
    Type: String
    Default: ""
    Description: Where alarms are mailed.
  OwnerTelegramId:
    Type: String
    Default: ""
    AllowedPattern: "^[0-9]*$"
    Description: The owner's numeric Telegram id. Not needed with the link that `subsentry deploy` prints.
  TimeZone:
    Type: String
    Default: UTC
    Description: The zone of users who have not set their own.
  CheckSchedule:
    Type: String
    Default: daily
    AllowedValues: [daily, hourly]
    Description: daily checks everyone at CheckTimeUtc; hourly checks each user at their own hour.
  CheckTimeUtc:
    Type: String
    Default: "09:00"
    AllowedPattern: "^([01][0-9]|2[0-3]):[0-5][0-9]$"
  LanguageModel:
    Type: String
    Default: ""
    AllowedPattern: "^$|^([a-z-]+\\.)?[a-z0-9-]+\\.[a-z0-9:.-]+$"
    Description: A Bedrock model or inference profile that helps to read mail, such as us.amazon.nova-lite-v1:0. Off if empty.
  UseRealStack:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Only for `sam local invoke`. true uses the resources in the environment instead of sample data.

Conditions:
  HasMail: !Not [!Equals [!Ref MailDomain, ""]]
  CreatesIdentity: !And [!Condition HasMail, !Equals [!Ref CreateMailIdentity, "true"]]
  CreatesRuleSet: !And [!Condition HasMail, !Equals [!Ref ExistingRuleSet, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasLanguageModel: !Not [!Equals [!Ref LanguageModel, ""]]
  IsHourly: !Equals [!Ref CheckSchedule, hourly]

# No function reserves concurrency: a new account has only 10 in all, and any reservation then fails the deploy.
Globals:
  Function:
    Runtime: python3.13
    Architectures: [x86_64]
    Handler: app.handler
    MemorySize: 1024
    Layers: [!Ref SharedLayer]
    Environment:
      Variables:
        TABLE_NAME: !Ref Table
        BUCKET_NAME: !Ref Bucket
        CHECK_QUEUE_URL: !Ref CheckQueue
        REPORT_QUEUE_URL: !Ref ReportQueue
        STACK_NAME: !Ref AWS::StackName
        MAIL_DOMAIN: !Ref MailDomain
        OWNER_TELEGRAM_ID: !Ref OwnerTelegramId
        DEFAULT_TIME_ZONE: !Ref TimeZone
        CHECK_SCHEDULE: !Ref CheckSchedule
        CHECK_TIME_UTC: !Ref CheckTimeUtc
        SUBSENTRY_LLM: !If [HasLanguageModel, !Sub "bedrock:${LanguageModel}", ""]
        USE_REAL_STACK: !Ref UseRealStack

Resources:
  # Storage. Renaming either logical id would replace the resource, and leave the users' data behind.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      # SSE-S3, because SES cannot write under the AWS-managed KMS key. No versioning, so that erased means erased.
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          # A day longer than a dead letter lives, so that a replay still finds its mail.
          - {Id: inbox, Status: Enabled, Prefix: inbox/, ExpirationInDays: 15}
          - {Id: reports, Status: Enabled, Prefix: reports/, ExpirationInDays: 30}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false", aws:PrincipalIsAWSService: "false"}
          - !If
            - HasMail
            - Effect: Allow
              Principal: {Service: ses.amazonaws.com}
              Action: s3:PutObject
              Resource: !Sub "${Bucket.Arn}/inbox/*"
              Condition:
                StringEquals:
                  AWS:SourceAccount: !Ref AWS::AccountId
                  # Built from names: a reference to the rule would be a cycle.
                  AWS:SourceArn: !Sub
                    - arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:receipt-rule-set/${Set}:receipt-rule/${AWS::StackName}
                    - Set: !If [CreatesRuleSet, !Ref AWS::StackName, !Ref ExistingRuleSet]
            - !Ref AWS::NoValue

  # Queues. Each visibility timeout is six times its function's timeout, and longer than the job's lease.

  CheckQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 720
      RedrivePolicy: {deadLetterTargetArn: !GetAtt CheckDeadLetters.Arn, maxReceiveCount: 8}

  ReportQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 720
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ReportDeadLetters.Arn, maxReceiveCount: 5}

  CheckDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {SqsManagedSseEnabled: true, MessageRetentionPeriod: 1209600}

  ReportDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {SqsManagedSseEnabled: true, MessageRetentionPeriod: 1209600}

  # Mail events and ticks of the rule that Lambda gave up on.
  EventDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {SqsManagedSseEnabled: true, MessageRetentionPeriod: 1209600}

  # Functions

  SharedLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: shared/
      CompatibleRuntimes: [python3.13]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile

  TrialCheckFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/trial_check/
      Timeout: 120
      Role: !GetAtt TrialCheckRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      EventInvokeConfig:
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt EventDeadLetters.Arn}
      Events:
        Tick:
          Type: Schedule
          Properties:
            Schedule: !If
              - IsHourly
              - cron(0 * * * ? *)
              - !Sub
                - cron(${Minute} ${Hour} * * ? *)
                - Hour: !Select [0, !Split [":", !Ref CheckTimeUtc]]
                  Minute: !Select [1, !Split [":", !Ref CheckTimeUtc]]
        Users:
          Type: SQS
          Properties:
            Queue: !GetAtt CheckQueue.Arn
            BatchSize: 5
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}

  InboundMailFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/inbound_mail/
      Timeout: 120
      Role: !GetAtt InboundMailRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      EventInvokeConfig:
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt EventDeadLetters.Arn}

  ReportFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/report/
      Timeout: 120
      Role: !GetAtt ReportRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      Environment:
        Variables:
          # The webhook cannot have this, since the API refers to it. It takes the host from each request.
          BASE_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
      Events:
        Tasks:
          Type: SQS
          Properties:
            Queue: !GetAtt ReportQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}

  TelegramWebhookFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/telegram_webhook/
      Timeout: 28
      Role: !GetAtt TelegramWebhookRole.Arn
      LoggingConfig: {LogGroup: !Ref Logs}
      Events:
        Telegram:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /telegram}
        Source:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/source/{token}/{document}"}
        Calendar:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/calendar/{token}"}

  # The $default stage, so that no stage name appears in paths. No access log, since the paths hold tokens.
  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: {ThrottlingRateLimit: 10, ThrottlingBurstLimit: 20}

  Logs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 30}

  # Roles. The tests compare these with the calls that each function makes, in both directions.

  CommonPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [logs:CreateLogStream, logs:PutLogEvents]
            Resource: !GetAtt Logs.Arn
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query]
            Resource: !GetAtt Table.Arn
          - Effect: Allow
            Action: ssm:GetParameter
            Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/${AWS::StackName}/bot-token

  # Not for the webhook, which must answer at once.
  LanguageModelPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasLanguageModel
    Properties:
      Roles: [!Ref InboundMailRole, !Ref ReportRole]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: bedrock:InvokeModel
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/${LanguageModel}
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${LanguageModel}
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default
          # A profile routes to its model in several regions. The condition admits no model but that one.
          - Effect: Allow
            Action: bedrock:InvokeModel
            Resource: !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
            Condition:
              StringEquals:
                bedrock:InferenceProfileArn: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${LanguageModel}

  TrialCheckRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns: [!Ref CommonPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:SendMessage, sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt CheckQueue.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt EventDeadLetters.Arn

  InboundMailRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns: [!Ref CommonPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [s3:GetObject, s3:DeleteObject]
                Resource: !Sub "${Bucket.Arn}/inbox/*"
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub "${Bucket.Arn}/users/*"
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt EventDeadLetters.Arn

  ReportRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns: [!Ref CommonPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: dynamodb:DeleteItem
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: s3:GetObject
                Resource: !Sub "${Bucket.Arn}/users/*"
              - Effect: Allow
                Action: [s3:PutObject, s3:DeleteObject]
                Resource: [!Sub "${Bucket.Arn}/users/*", !Sub "${Bucket.Arn}/reports/*"]
              - Effect: Allow
                Action: [sqs:SendMessage, sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt ReportQueue.Arn

  TelegramWebhookRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns: [!Ref CommonPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: dynamodb:DeleteItem
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject]
                Resource: !Sub "${Bucket.Arn}/users/*"
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt ReportQueue.Arn
              - Effect: Allow
                Action: ssm:GetParameter
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/${AWS::StackName}/webhook-secret

  # Mail

  MailIdentity:
    Type: AWS::SES::EmailIdentity
    Condition: CreatesIdentity
    Properties: {EmailIdentity: !Ref MailDomain}

  RuleSet:
    Type: AWS::SES::ReceiptRuleSet
    Condition: CreatesRuleSet
    Properties: {RuleSetName: !Ref AWS::StackName}

  MailPermission:
    Type: AWS::Lambda::Permission
    Condition: HasMail
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref InboundMailFunction
      Principal: ses.amazonaws.com
      SourceAccount: !Ref AWS::AccountId
      SourceArn: !Sub
        - arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:receipt-rule-set/${Set}:receipt-rule/${AWS::StackName}
        - Set: !If [CreatesRuleSet, !Ref AWS::StackName, !Ref ExistingRuleSet]

  MailRule:
    Type: AWS::SES::ReceiptRule
    Condition: HasMail
    # SES tries both actions while it creates the rule.
    DependsOn: [BucketPolicy, MailPermission]
    Properties:
      RuleSetName: !If [CreatesRuleSet, !Ref RuleSet, !Ref ExistingRuleSet]
      Rule:
        Name: !Ref AWS::StackName
        # Both default to false.
        Enabled: true
        ScanEnabled: true
        Recipients: [!Ref MailDomain]
        Actions:
          # No KmsKeyArn: that would encrypt on the client side, and the function would read ciphertext.
          - S3Action: {BucketName: !Ref Bucket, ObjectKeyPrefix: inbox/}
          - LambdaAction: {FunctionArn: !GetAtt InboundMailFunction.Arn, InvocationType: Event}

  # Alarms

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref Alarms, Protocol: email, Endpoint: !Ref AlarmEmail}

  ErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function failed. Run `subsentry doctor`.
      AlarmActions: [!Ref Alarms]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: faults
          ReturnData: false
          MetricStat:
            Metric: {Namespace: Subsentry, MetricName: Faults, Dimensions: [{Name: service, Value: !Ref AWS::StackName}]}
            Period: 300
            Stat: Sum
        - Id: check
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref TrialCheckFunction}]}
            Period: 300
            Stat: Sum
        - Id: mail
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref InboundMailFunction}]}
            Period: 300
            Stat: Sum
        - Id: report
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ReportFunction}]}
            Period: 300
            Stat: Sum
        - Id: webhook
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref TelegramWebhookFunction}]}
            Period: 300
            Stat: Sum

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Work was given up on, and a warning may be waiting. Run `subsentry doctor`.
      AlarmActions: [!Ref Alarms]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: checks
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible, Dimensions: [{Name: QueueName, Value: !GetAtt CheckDeadLetters.QueueName}]}
            Period: 300
            Stat: Maximum
        - Id: reports
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible, Dimensions: [{Name: QueueName, Value: !GetAtt ReportDeadLetters.QueueName}]}
            Period: 300
            Stat: Maximum
        - Id: events
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible, Dimensions: [{Name: QueueName, Value: !GetAtt EventDeadLetters.QueueName}]}
            Period: 300
            Stat: Maximum

  # Counts finished checks, not ticks: a rule that fires into a stalled queue warns nobody either.
  MissedCheckAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No daily check has finished for 26 hours. Run `subsentry doctor`.
      AlarmActions: [!Ref Alarms]
      Namespace: Subsentry
      MetricName: Checks
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 26
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching

Outputs:
  BaseUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  TableName:
    Value: !Ref Table
  BucketName:
    Value: !Ref Bucket
  LogGroup:
    Value: !Ref Logs
  AlarmTopic:
    Value: !Ref Alarms
  CheckQueueUrl:
    Value: !Ref CheckQueue
  ReportQueueUrl:
    Value: !Ref ReportQueue
  CheckDeadLettersUrl:
    Value: !Ref CheckDeadLetters
  ReportDeadLettersUrl:
    Value: !Ref ReportDeadLetters
  EventDeadLettersUrl:
    Value: !Ref EventDeadLetters
