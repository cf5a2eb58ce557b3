import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        ('inventory', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Apply',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('log_mac', models.CharField(max_length=64)),
                ('exit_code', models.IntegerField(null=True)),
                ('json', models.TextField()),
                ('sender', models.CharField(max_length=1100)),
                ('run_url', models.CharField(blank=True, max_length=1000)),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name_plural': 'applies',
            },
        ),
        migrations.CreateModel(
            name='Plan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('base_matches', models.BooleanField()),
                ('serial', models.BigIntegerField(null=True)),
                ('lineage', models.CharField(blank=True, max_length=100)),
                ('purpose', models.CharField(choices=[('change', 'Change'), ('drift-check', 'Drift check')], max_length=12)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('superseded', 'Superseded'), ('stale', 'Stale'), ('applied', 'Applied'), ('failed', 'Failed'), ('errored', 'Errored'), ('no-changes', 'No changes'), ('recorded', 'Recorded')], db_index=True, max_length=12)),
                ('risk', models.CharField(max_length=10)),
                ('verdict', models.TextField()),
                ('counts', models.JSONField()),
                ('digest', models.CharField(max_length=64)),
                ('file_mac', models.CharField(max_length=64)),
                ('config_mac', models.CharField(blank=True, max_length=64)),
                ('backend', models.CharField(blank=True, max_length=50)),
                ('diff_hash', models.CharField(blank=True, max_length=32)),
                ('has_unknown_values', models.BooleanField(default=False)),
                ('is_partial', models.BooleanField(default=False)),
                ('is_clean', models.BooleanField(default=False)),
                ('critical', models.JSONField(default=list)),
                ('title', models.CharField(blank=True, max_length=300)),
                ('commit', models.CharField(blank=True, max_length=100)),
                ('branch', models.CharField(blank=True, max_length=300)),
                ('author', models.CharField(blank=True, max_length=200)),
                ('actor', models.CharField(blank=True, max_length=200)),
                ('author_verified', models.BooleanField(default=False)),
                ('is_trusted', models.BooleanField(default=True)),
                ('run_url', models.CharField(blank=True, max_length=1000)),
                ('sender', models.CharField(max_length=1100)),
                ('sent_by', models.CharField(blank=True, max_length=1110)),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('planned_at', models.DateTimeField()),
                ('ending', models.CharField(blank=True, choices=[('closed', 'Closed'), ('expired', 'Expired')], max_length=10)),
                ('gated_at', models.DateTimeField(null=True)),
                ('reported_at', models.DateTimeField(null=True)),
                ('was_approved', models.BooleanField(null=True)),
                ('approver', models.TextField(blank=True)),
                ('is_overridden', models.BooleanField(default=False)),
                ('arrived_on', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='inventory.version')),
                ('base', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='inventory.version')),
            ],
        ),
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
            name='Standing',
            fields=[
                ('workspace', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='standing', serialize=False, to='inventory.workspace')),
                ('waiting', models.IntegerField(default=0)),
                ('drifted', models.IntegerField(default=0)),
                ('replacements', models.IntegerField(default=0)),
                ('failed', models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='ApplyFailure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('address', models.TextField()),
                ('kind', models.CharField(max_length=24)),
                ('message', models.TextField()),
                ('apply', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.apply')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='inventory.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='ChangeSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ci', models.CharField(blank=True, max_length=20)),
                ('repository', models.CharField(blank=True, max_length=300)),
                ('pull_request', models.PositiveIntegerField(default=0)),
                ('commit', models.CharField(blank=True, max_length=100)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('ci', 'repository', 'pull_request', 'commit'), name='change_set_once')],
            },
        ),
        migrations.CreateModel(
            name='DriftCheck',
            fields=[
                ('plan', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='reviews.plan')),
                ('at', models.DateTimeField()),
                ('result', models.CharField(choices=[('clean', 'Clean'), ('drift', 'Found drift'), ('errored', 'Errored'), ('partial', 'Targeted'), ('unrefreshed', 'Not refreshed'), ('outdated', 'Not of the current state')], max_length=12)),
                ('overdue_at', models.DateTimeField(null=True)),
                ('had_noise', models.BooleanField()),
                ('workspace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='checks', to='inventory.workspace')),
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
        migrations.AddField(
            model_name='plan',
            name='change_set',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='plans', to='reviews.changeset'),
        ),
        migrations.AddField(
            model_name='plan',
            name='resolved_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviews.plan'),
        ),
        migrations.AddField(
            model_name='plan',
            name='workspace',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='plans', to='inventory.workspace'),
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('approved', 'Approval'), ('rejected', 'Rejection'), ('overrode', 'Override'), ('commented', 'Comment')], max_length=10)),
                ('by', models.CharField(max_length=1100)),
                ('person', models.CharField(max_length=1110)),
                ('comment', models.TextField(blank=True)),
                ('acknowledged', models.JSONField(default=list)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('withdrawn_at', models.DateTimeField(null=True)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='reviews.plan')),
                ('spent_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.plan')),
            ],
        ),
        migrations.AddField(
            model_name='apply',
            name='plan',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='applies', to='reviews.plan'),
        ),
        migrations.CreateModel(
            name='IgnoreRule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('workspaces', models.CharField(default='*', max_length=300)),
                ('set_by', models.TextField()),
                ('set_at', models.DateTimeField(auto_now=True)),
                ('type', models.CharField(default='*', max_length=300)),
                ('attribute', models.CharField(max_length=300)),
                ('reason', models.CharField(max_length=300)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('workspaces', 'type', 'attribute'), name='ignore_once')],
            },
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('pattern', models.CharField(default='*', max_length=200, unique=True)),
                ('approvals', models.PositiveSmallIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(20)])),
                ('passes_below', models.CharField(choices=[('info', 'None'), ('medium', 'Below medium risk'), ('high', 'Below high risk'), ('critical', 'Below critical risk')], default='info', max_length=10)),
                ('group', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, to='auth.group')),
            ],
            options={
                'verbose_name_plural': 'policies',
            },
        ),
        migrations.CreateModel(
            name='Precedent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('has_new_findings', models.BooleanField()),
                ('plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='precedents', to='reviews.plan')),
                ('twin', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.plan')),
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
            name='Receipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file_mac', models.CharField(max_length=64)),
                ('reason', models.TextField()),
                ('actor', models.CharField(blank=True, max_length=200)),
                ('run_url', models.CharField(blank=True, max_length=1000)),
                ('sender', models.CharField(max_length=1100)),
                ('at', models.DateTimeField()),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='receipts', to='inventory.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='Repository',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300, validators=[django.core.validators.RegexValidator('(?a)^[\\w-][\\w.-]*(/(?!\\.+(/|\\Z))[\\w.-]+)+\\Z', 'Write it as owner/name.')])),
                ('forge', models.CharField(choices=[('github', 'GitHub'), ('gitlab', 'GitLab')], default='github', max_length=10)),
                ('number', models.BigIntegerField(validators=[django.core.validators.MinValueValidator(1)], verbose_name='numeric id')),
                ('pattern', models.CharField(max_length=200, verbose_name='workspaces')),
                ('signs_in', models.BooleanField(default=False, verbose_name='pipelines may sign in by OIDC')),
                ('default_branch', models.CharField(default='main', max_length=200)),
                ('environments', models.CharField(blank=True, max_length=500, verbose_name='protected environments')),
                ('token_variable', models.CharField(blank=True, max_length=100, validators=[django.core.validators.RegexValidator('(?a)^TFPORTAL_KEY_\\w+\\Z', 'Give the name of a variable that begins with TFPORTAL_KEY_, not the token.')])),
                ('artifacts', models.CharField(blank=True, max_length=200, verbose_name='artifacts to pull')),
                ('server', models.CharField(blank=True, max_length=300, validators=[django.core.validators.RegexValidator('^(https://[a-z0-9][a-z0-9.-]*|http://(localhost|127\\.0\\.0\\.1))(:\\d{1,5})?(/[\\w.-]+)*\\Z', 'Write an address such as https://git.example.com, in lower case and with no password in it.')])),
                ('issuer', models.CharField(blank=True, max_length=300, validators=[django.core.validators.RegexValidator('^(https://[a-z0-9][a-z0-9.-]*|http://(localhost|127\\.0\\.0\\.1))(:\\d{1,5})?(/[\\w.-]+)*\\Z', 'Write an address such as https://git.example.com, in lower case and with no password in it.')], verbose_name='OIDC issuer')),
                ('error', models.TextField(blank=True, editable=False)),
                ('polled_at', models.DateTimeField(editable=False, null=True)),
                ('next_poll_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('paused_until', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                'verbose_name_plural': 'repositories',
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Lower('name'), name='repository_name_once', violation_error_message='Another repository has this name.'), models.UniqueConstraint(fields=('forge', 'server', 'number'), name='repository_once')],
            },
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
            name='Stray',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('address', models.TextField()),
                ('body_json', models.TextField()),
                ('apply', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='strays', to='reviews.apply')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='inventory.workspace')),
            ],
        ),
        migrations.CreateModel(
            name='Expected',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('commit', models.CharField(blank=True, max_length=100)),
                ('change_set', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='expected', to='reviews.changeset')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='inventory.workspace')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('change_set', 'workspace'), name='expected_once')],
            },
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
        migrations.CreateModel(
            name='PulledArtifact',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.BigIntegerField()),
                ('made_at', models.DateTimeField()),
                ('is_done', models.BooleanField()),
                ('error', models.TextField(blank=True)),
                ('repository', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pulled', to='reviews.repository')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('repository', 'number'), name='artifact_once')],
            },
        ),
        migrations.CreateModel(
            name='Publication',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('comment_id', models.BigIntegerField(null=True)),
                ('comment_hash', models.CharField(blank=True, max_length=64)),
                ('status_hash', models.CharField(blank=True, max_length=64)),
                ('plans_hash', models.CharField(blank=True, max_length=64)),
                ('error', models.TextField(blank=True)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('change_set', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.changeset')),
                ('repository', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='publications', to='reviews.repository')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('repository', 'change_set'), name='publication_once')],
            },
        ),
        migrations.CreateModel(
            name='DriftEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=10)),
                ('address', models.TextField()),
                ('attribute', models.TextField()),
                ('harm', models.SmallIntegerField()),
                ('likeness', models.CharField(max_length=16)),
                ('json', models.TextField()),
                ('first_seen', models.DateTimeField()),
                ('last_seen', models.DateTimeField()),
                ('accepted_by', models.TextField(blank=True)),
                ('accepted_because', models.TextField(blank=True)),
                ('accepted_until', models.DateTimeField(db_index=True, null=True)),
                ('closed_at', models.DateTimeField(null=True)),
                ('outcome', models.CharField(blank=True, choices=[('reverted', 'Reverted'), ('absorbed', 'Absorbed'), ('ignored', 'Ignored'), ('applied', 'Applied'), ('resolved', 'Resolved')], max_length=10)),
                ('ending', models.TextField(blank=True)),
                ('closed_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviews.plan')),
                ('first_plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.plan')),
                ('last_plan', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.plan')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='drift', to='inventory.workspace')),
                ('last_clean', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviews.driftcheck')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('closed_at', None)), fields=['harm', 'likeness'], name='drift_open')],
            },
        ),
        migrations.AddIndex(
            model_name='driftcheck',
            index=models.Index(fields=['workspace', 'at'], name='check_by_time'),
        ),
    ]
