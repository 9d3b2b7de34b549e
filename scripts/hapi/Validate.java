import ca.uhn.fhir.context.FhirContext;
import ca.uhn.fhir.context.support.DefaultProfileValidationSupport;
import ca.uhn.fhir.validation.FhirValidator;
import ca.uhn.fhir.validation.SingleValidationMessage;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.hl7.fhir.common.hapi.validation.support.CommonCodeSystemsTerminologyService;
import org.hl7.fhir.common.hapi.validation.support.InMemoryTerminologyServerValidationSupport;
import org.hl7.fhir.common.hapi.validation.support.PrePopulatedValidationSupport;
import org.hl7.fhir.common.hapi.validation.support.SnapshotGeneratingValidationSupport;
import org.hl7.fhir.common.hapi.validation.support.ValidationSupportChain;
import org.hl7.fhir.common.hapi.validation.validator.FhirInstanceValidator;

/**
 * Arguments: our CodeSystem, an NDJSON file, and the report to write. A line of the report is a resource's line number
 * from 0, a severity, a place and a message. Codes are checked in memory, from the definitions in HAPI's own jars.
 */
public class Validate {
    public static void main(String[] arguments) throws Exception {
        FhirContext context = FhirContext.forR5();
        PrePopulatedValidationSupport ours = new PrePopulatedValidationSupport(context);
        ours.addCodeSystem(context.newJsonParser().parseResource(Files.readString(Path.of(arguments[0]))));
        FhirInstanceValidator instances = new FhirInstanceValidator(new ValidationSupportChain(
                new DefaultProfileValidationSupport(context),
                ours,
                new CommonCodeSystemsTerminologyService(context),
                new InMemoryTerminologyServerValidationSupport(context),
                new SnapshotGeneratingValidationSupport(context)));
        instances.setAnyExtensionsAllowed(false);
        FhirValidator validator = context.newValidator().registerValidatorModule(instances);

        List<String> resources = Files.readAllLines(Path.of(arguments[1]));
        try (PrintWriter report = new PrintWriter(Files.newBufferedWriter(Path.of(arguments[2])))) {
            for (int line = 0; line < resources.size(); line++) {
                for (SingleValidationMessage found : findings(validator, resources.get(line))) {
                    String message = found.getMessage().replaceAll("\\s+", " ");
                    report.println(line + "\t" + found.getSeverity() + "\t" + found.getLocationString() + "\t" + message);
                }
            }
        }
    }

    /** HAPI times its regular expressions by the clock, so a pause of a busy machine can pass for an error. */
    static List<SingleValidationMessage> findings(FhirValidator validator, String resource) {
        for (int attempt = 1; ; attempt++) {
            List<SingleValidationMessage> found = validator.validateWithResult(resource).getMessages();
            if (attempt == 3 || found.stream().noneMatch(each -> each.getMessage().contains("evaluation timed out"))) {
                return found;
            }
        }
    }
}
