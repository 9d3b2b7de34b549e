"""RxNav, ChEMBL and the ICD-11 API."""

from tests.replay.server import Refusal, Service, route


class RxNav(Service):
    prefix = "/REST"

    def __init__(self):
        self.rxcuis, self.classes = {}, {}  # by UNII; by RxCUI, each with the RxCUI of the drug that has it
        super().__init__()

    @route("/rxcui.json", "idtype", "id")
    def rxcui(self, request):
        assert request.parameters["idtype"] == "UNII_CODE"
        found = self.rxcuis.get(request.parameters["id"])
        return {"idGroup": {"rxnormId": found} if found else {}}

    @route("/rxclass/class/byRxcui.json", "rxcui", "relaSource", "relas")
    def rxclass(self, request):
        found = [
            {"minConcept": {"rxcui": rxcui}, "rxclassMinConceptItem": {"className": name, "classType": "EPC"}}
            for rxcui, name in self.classes.get(request.parameters["rxcui"], ())
        ]
        return {"rxclassDrugInfoList": {"rxclassDrugInfo": found}} if found else {}


class Chembl(Service):
    prefix = "/chembl/api/data"

    def __init__(self):
        self.molecules, self.mechanisms = [], []
        super().__init__()

    @route("/molecule.json", "pref_name__iexact", "limit")
    def molecule(self, request):
        found = [
            each for each in self.molecules if each["pref_name"] == request.parameters["pref_name__iexact"].upper()
        ]
        return {"molecules": found, "page_meta": {"total_count": len(found)}}

    @route("/mechanism.json", "parent_molecule_chembl_id", "limit")
    def mechanism(self, request):
        wanted = request.parameters["parent_molecule_chembl_id"]
        found = [each for each in self.mechanisms if each["parent_molecule_chembl_id"] == wanted]
        return {"mechanisms": found, "page_meta": {"total_count": len(found)}}


class Icd(Service):
    prefix = "/icd"
    client = "test-client", "test-secret-77b1e0"

    def __init__(self):
        self.entities, self.token, self.tokens_given = [], None, 0
        super().__init__()

    @route("/connect/token", "grant_type", "scope", "client_id", "client_secret", methods=("POST",))
    def new_token(self, request):
        given = request.parameters
        assert (given["grant_type"], given["scope"]) == ("client_credentials", "icdapi_access")
        if (given["client_id"], given["client_secret"]) != self.client:
            raise Refusal(400, {"error": "invalid_client"})
        self.tokens_given += 1
        self.token = f"token-number-{self.tokens_given}"
        return {"access_token": self.token, "expires_in": 3600, "token_type": "Bearer"}

    @route(r"/release/11/\d{4}-01/mms/search", "q", "flatResults", "highlightingEnabled")
    def search(self, request):
        assert (request.headers["api-version"], request.headers["accept-language"]) == ("v2", "en")
        if request.headers.get("authorization") != f"Bearer {self.token}":
            raise Refusal(401)
        word = request.parameters["q"].split()[0].lower()
        return {
            "error": False,
            "destinationEntities": [each for each in self.entities if word in each["title"].lower()],
        }
