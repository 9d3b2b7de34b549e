title: MeSH descriptors
base_url: https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh
rate: {requests: 1}
holds: terms
release: "desc{year}.gz"
