"""Objects in the mock of AWS, with the values that a state would have for them."""

import io
import re
import uuid
import zipfile

import boto3

ACCOUNT, REGION = "123456789012", "eu-west-1"
ROLE = f"arn:aws:iam::{ACCOUNT}:role/tfportal"
_TRUST = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"lambda.amazonaws.com"}}]}'
_POLICY = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'


def aws(service):
    return boto3.client(service, region_name=REGION)


def network():
    """The ids of a new VPC, a subnet in it and a security group."""
    ec2 = aws("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.0.0/24")["Subnet"]["SubnetId"]
    return (
        vpc,
        subnet,
        ec2.create_security_group(GroupName="a", Description="a", VpcId=vpc)["GroupId"],
    )


def _by_id(name):
    ec2, efs, (vpc, subnet, group) = aws("ec2"), aws("efs"), network()
    volume = ec2.create_volume(AvailabilityZone=f"{REGION}a", Size=1)["VolumeId"]
    system = efs.create_file_system(CreationToken=name)["FileSystemId"]
    return {
        "aws_vpc": vpc,
        "aws_subnet": subnet,
        "aws_security_group": group,
        "aws_ebs_volume": volume,
        "aws_ebs_snapshot": ec2.create_snapshot(VolumeId=volume)["SnapshotId"],
        "aws_efs_file_system": system,
        "aws_efs_mount_target": efs.create_mount_target(FileSystemId=system, SubnetId=subnet)[
            "MountTargetId"
        ],
        "aws_eip": ec2.allocate_address(Domain="vpc")["AllocationId"],
        "aws_instance": ec2.run_instances(
            ImageId="ami-12345678", MinCount=1, MaxCount=1, SubnetId=subnet
        )["Instances"][0]["InstanceId"],
        "aws_internet_gateway": ec2.create_internet_gateway()["InternetGateway"][
            "InternetGatewayId"
        ],
        "aws_nat_gateway": ec2.create_nat_gateway(SubnetId=subnet)["NatGateway"]["NatGatewayId"],
        "aws_network_interface": ec2.create_network_interface(SubnetId=subnet)["NetworkInterface"][
            "NetworkInterfaceId"
        ],
        "aws_route_table": ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"],
        "aws_kms_key": aws("kms").create_key()["KeyMetadata"]["KeyId"],
    }


def _by_name(name):
    code = io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("a.py", "")
    role = aws("iam").create_role(RoleName=name, AssumeRolePolicyDocument=_TRUST)["Role"]["Arn"]
    login = {
        "Engine": "aurora-postgresql",
        "MasterUsername": "a",
        "MasterUserPassword": "a-throwaway",
    }
    aws("iam").create_user(UserName=name)
    aws("logs").create_log_group(logGroupName=name)
    aws("rds").create_db_instance(
        DBInstanceIdentifier=name, DBInstanceClass="db.t3.micro", Engine="postgres"
    )
    aws("rds").create_db_cluster(DBClusterIdentifier=name, **login)
    aws("ecr").create_repository(repositoryName=name)
    aws("sqs").create_queue(QueueName=name)
    aws("s3").create_bucket(Bucket=name, CreateBucketConfiguration={"LocationConstraint": REGION})
    aws("lambda").create_function(
        FunctionName=name,
        Runtime="python3.12",
        Role=role,
        Handler="a.b",
        Code={"ZipFile": code.getvalue()},
    )
    key = {
        "KeySchema": [{"AttributeName": "a", "KeyType": "HASH"}],
        "AttributeDefinitions": [{"AttributeName": "a", "AttributeType": "S"}],
    }
    aws("dynamodb").create_table(TableName=name, BillingMode="PAY_PER_REQUEST", **key)
    plain = (
        "iam_role",
        "iam_user",
        "cloudwatch_log_group",
        "ecr_repository",
        "sqs_queue",
        "dynamodb_table",
    )
    others = {
        "db_instance": "identifier",
        "rds_cluster": "cluster_identifier",
        "s3_bucket": "bucket",
        "lambda_function": "function_name",
    }
    return {
        f"aws_{kind}": attribute
        for kind, attribute in (dict.fromkeys(plain, "name") | others).items()
    }


def make_one_of_each():
    """By type: the values of an object that exists, and of one with a similar name that does not."""
    name = f"live-{uuid.uuid4().hex[:12]}"
    ids = _by_id(name)
    arns = {
        "aws_iam_policy": aws("iam").create_policy(PolicyName=name, PolicyDocument=_POLICY)[
            "Policy"
        ]["Arn"],
        "aws_lb": aws("elbv2").create_load_balancer(
            Name=name, Subnets=[ids["aws_subnet"]], Type="network"
        )["LoadBalancers"][0]["LoadBalancerArn"],
        "aws_secretsmanager_secret": aws("secretsmanager").create_secret(
            Name=name, SecretString="a"
        )["ARN"],
        "aws_sns_topic": aws("sns").create_topic(Name=name)["TopicArn"],
    }
    real = {kind: {"id": found} for kind, found in ids.items()} | {
        kind: {"arn": found} for kind, found in arns.items()
    }
    real |= {kind: {attribute: name} for kind, attribute in _by_name(name).items()}

    def other(text):
        return text.replace(name, name[:-1]) if name in text else re.sub(r".{6}$", "000000", text)

    absent = {
        kind: {attribute: other(text) for attribute, text in values.items()}
        for kind, values in real.items()
    }
    return tuple(
        {kind: values | {"region": REGION} for kind, values in found.items()}
        for found in (real, absent)
    )
