import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('inventory', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Inbox',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(max_length=1100, unique=True)),
                ('region', models.CharField(blank=True, max_length=50, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9]+(-[A-Za-z0-9]+)*\\Z', 'Write a region such as eu-west-1.')])),
                ('endpoint', models.CharField(blank=True, max_length=300, validators=[django.core.validators.RegexValidator('^https?://([A-Za-z0-9][A-Za-z0-9.-]*|\\[[0-9a-f:]+\\])(:\\d{1,5})?(/[\\w./-]*)?\\Z', 'Write an endpoint such as https://minio.example.com:9000, with no password in it.')])),
                ('role_arn', models.CharField(blank=True, max_length=300, validators=[django.core.validators.RegexValidator('^arn:[a-z-]+:iam::\\d{12}:role/\\S+\\Z', "Write the role's whole ARN.")], verbose_name='role to assume')),
                ('external_id', models.CharField(blank=True, max_length=300, verbose_name='external id')),
                ('sse_key_variable', models.CharField(blank=True, max_length=100, verbose_name='SSE-C key variable')),
                ('error', models.TextField(blank=True)),
                ('polled_at', models.DateTimeField(null=True)),
                ('next_poll_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name_plural': 'inboxes',
            },
        ),
        migrations.CreateModel(
            name='Plan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('base_matches', models.BooleanField()),
                ('purpose', models.CharField(choices=[('change', 'Change'), ('drift-check', 'Drift check')], max_length=12)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('superseded', 'Superseded'), ('stale', 'Stale'), ('applied', 'Applied'), ('failed', 'Failed'), ('errored', 'Errored'), ('no-changes', 'No changes'), ('recorded', 'Recorded')], db_index=True, max_length=12)),
                ('risk', models.CharField(max_length=10)),
                ('verdict', models.TextField()),
                ('counts', models.JSONField()),
                ('digest', models.CharField(max_length=64)),
                ('file_mac', models.CharField(max_length=64)),
                ('title', models.CharField(blank=True, max_length=300)),
                ('commit', models.CharField(blank=True, max_length=100)),
                ('branch', models.CharField(blank=True, max_length=300)),
                ('author', models.CharField(blank=True, max_length=200)),
                ('run_url', models.CharField(blank=True, max_length=1000)),
                ('sender', models.CharField(max_length=1100)),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('planned_at', models.DateTimeField()),
                ('base', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='inventory.version')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='plans', to='inventory.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='Standing',
            fields=[
                ('workspace', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='standing', serialize=False, to='inventory.workspace')),
                ('waiting', models.IntegerField(default=0)),
                ('drifted', models.IntegerField(default=0)),
                ('replacements', models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='PlanContent',
            fields=[
                ('plan', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='content', serialize=False, to='reviews.plan')),
                ('summary_json', models.TextField()),
                ('outline_json', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='DriftEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('address', models.TextField()),
                ('type', models.TextField()),
                ('attribute', models.TextField()),
                ('json', models.TextField()),
                ('first_seen', models.DateTimeField()),
                ('last_seen', models.DateTimeField()),
                ('closed_at', models.DateTimeField(null=True)),
                ('outcome', models.CharField(blank=True, choices=[('reverted', 'Reverted'), ('absorbed', 'Absorbed')], max_length=10)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='drift', to='inventory.workspace')),
                ('first_plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.plan')),
                ('last_plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.plan')),
            ],
        ),
        migrations.CreateModel(
            name='Protection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('workspaces', models.CharField(default='*', max_length=300)),
                ('set_by', models.TextField()),
                ('set_at', models.DateTimeField(auto_now=True)),
                ('resources', models.CharField(max_length=300)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('resources', 'workspaces'), name='protection_once')],
            },
        ),
        migrations.CreateModel(
            name='Pulled',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.TextField()),
                ('mark', models.CharField(max_length=400)),
                ('error', models.TextField(blank=True)),
                ('inbox', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pulled', to='reviews.inbox')),
                ('plan', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviews.plan')),
            ],
        ),
        migrations.CreateModel(
            name='RuleSetting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('workspaces', models.CharField(default='*', max_length=300)),
                ('set_by', models.TextField()),
                ('set_at', models.DateTimeField(auto_now=True)),
                ('rule', models.CharField(max_length=50)),
                ('level', models.CharField(choices=[('off', 'off'), ('info', 'info'), ('medium', 'medium'), ('high', 'high'), ('critical', 'critical')], max_length=10)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('rule', 'workspaces'), name='setting_once')],
            },
        ),
        migrations.CreateModel(
            name='StoredFinding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('json', models.TextField()),
                ('plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='findings', to='reviews.plan')),
            ],
        ),
        migrations.CreateModel(
            name='PlannedChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.IntegerField()),
                ('address', models.TextField()),
                ('effect', models.CharField(max_length=10)),
                ('json', models.TextField()),
                ('plan', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='changes', to='reviews.plan')),
            ],
            options={
                'indexes': [models.Index(fields=['plan', 'position'], name='change_in_order')],
            },
        ),
    ]
