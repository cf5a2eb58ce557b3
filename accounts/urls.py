from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts.views import people, signing_in, tokens

urlpatterns = [
    path("sign-in/", signing_in.SignIn.as_view(), name="sign-in"),
    path("sign-in/<str:secret>", signing_in.sign_in_by_link, name="sign-in-link"),
    path("sso/", signing_in.begin_sso, name="begin-sso"),
    path("sso/callback/", signing_in.finish_sso, name="finish-sso"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", signing_in.account, name="account"),
    path("settings/people/", people.person_list, name="people"),
    path("settings/people/<int:user_id>/", people.person_detail, name="person"),
    path("settings/people/groups/<int:group_id>/", people.group_detail, name="group"),
    path("settings/tokens/", tokens.token_list, name="tokens"),
    path("settings/tokens/<int:token_id>/revoke/", tokens.revoke_token, name="revoke-token"),
]
